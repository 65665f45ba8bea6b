//! Whether a check's result should drain or resume its node. Someone else's reason is never touched.

use super::render::REASON_PREFIX;
use crate::slurm::NodeState;

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    Drain(&'a str),
    Resume,
    /// With what keeps us from the step that the result calls for.
    Leave(String),
    Nothing,
}

/// `fault` is the report's line, if it has a fault.
pub fn step<'a>(node: &NodeState, fault: Option<&'a str>) -> Step<'a> {
    let reason = node.reason.as_deref().unwrap_or_default();
    let is_out = ["DRAIN", "DOWN", "FAIL"].iter().any(|flag| node.has(flag));
    let is_ours = is_out && reason.starts_with(REASON_PREFIX);
    // Slurm returns such a node to service by itself, as soon as its slurmd is back.
    let is_only_silent = reason == "Not responding" && !node.has("DRAIN");
    match fault {
        Some(fault) if node.has("DRAIN") && reason == fault => Step::Nothing,
        Some(fault) if !is_out || is_ours || is_only_silent => Step::Drain(fault),
        None if is_ours && node.has("REBOOT") => Step::Leave("resuming it would cancel its reboot".to_owned()),
        None if is_ours && node.has("INVAL") => Step::Leave("slurmd must first register anew; restart it".to_owned()),
        None if is_ours => Step::Resume,
        _ if is_out && !is_only_silent => Step::Leave(format!("its reason, {reason:?}, is not ours")),
        _ => Step::Nothing,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_reason_is_replaced_or_lifted() {
        let (fault, older) = ("gresky: error a [x]", "gresky: error b");
        for (state, reason, when_faulty, when_clean) in [
            ("IDLE", "", "Drain", "Nothing"),
            ("MIXED+DRAIN", fault, "Nothing", "Resume"),
            ("IDLE+DRAIN", older, "Drain", "Resume"),
            ("IDLE+DRAIN", "new fan, says gresky: ok", "Leave", "Leave"),
            ("DOWN*", "Not responding", "Drain", "Nothing"),
            ("DOWN+NOT_RESPONDING", "retired", "Leave", "Leave"),
            ("IDLE+FAIL", "smoke", "Leave", "Leave"),
            ("ALLOCATED+DRAIN+REBOOT_REQUESTED", fault, "Nothing", "Leave"),
            ("IDLE+DRAIN+INVALID_REG", fault, "Nothing", "Leave"),
        ] {
            let reason =
                if reason.is_empty() { String::new() } else { format!("Reason={reason} [root@2027-01-02T03:04:05]") };
            let node =
                NodeState::parse(&format!("NodeName=n1 Arch=x86_64\n   State={state} Weight=1\n   {reason}\n"), "n1")
                    .unwrap();
            assert!(format!("{:?}", step(&node, Some(fault))).starts_with(when_faulty), "{state} {reason}");
            assert!(format!("{:?}", step(&node, None)).starts_with(when_clean), "{state} {reason}");
        }
    }
}
