//! Takes a check's result to the controller, for the boot check and the health check.

use crate::check::{HardwareSource, Nodes, Request, Step, step};
use crate::slurm::{Controller, installation};
use crate::{Error, Result};

/// Drains the node with `fault` as its reason or, with none, lifts an earlier drain of ours. Says what it did.
pub fn drain_or_resume(request: &Request, node: &str, fault: Option<&str>) -> Result<Option<String>> {
    // Before a configless slurmd has started, scontrol does not find the cached files by itself.
    let controller = Controller { conf: request.conf.is_none().then(installation::find_slurm_conf).transpose()? };
    let state = controller.node(node)?;
    if let (Nodes::Named(_), HardwareSource::Sysroot(sysroot)) = (&request.nodes, &request.hardware)
        && let Some(host) = sysroot.hostname().filter(|_| sysroot.root.is_host())
    {
        let is_here = |name: &str| name.split('.').next() == host.split('.').next();
        if !is_here(node) && !state.hostname.as_deref().is_none_or(is_here) {
            return Err(Error::Failed(format!(
                "{node} is left as it is: the hardware that was read is that of {host}"
            )));
        }
    }
    Ok(match step(&state, fault) {
        Step::Drain(reason) => controller.drain(node, reason).map(|()| Some(format!("drained {node}")))?,
        Step::Resume => controller.resume(node).map(|()| Some(format!("resumed {node}")))?,
        Step::Leave(why) => Some(format!("{node} is left as it is: {why}")),
        Step::Nothing => None,
    })
}
