//! Asks the controller and slurmdbd, side by side and within a deadline.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use nix::unistd::{self, Group, User};

use super::queue::{DETAILS, HOLDING, REQUEST, WAITING};
use super::{Job, Rights, State, rights};
use crate::slurm::Config;
use crate::slurm::command::{self, Running, secret_delimiter};
use crate::syntax::time;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30);
/// slurmdbd only adds to an answer, so it is not waited for long.
const DATABASE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the configuration and slurmdbd's lists are taken to hold.
const KEPT_FOR: Duration = Duration::from_secs(300);

/// Which jobs are asked for.
#[derive(Clone, Copy)]
pub enum Whose<'a> {
    /// With every detail, and those that have just ended.
    User(&'a str),
    /// The same for all users.
    Everyone,
    /// Only what the running jobs hold.
    Holders,
    /// What all jobs hold or wait for.
    Rivals,
}

#[derive(Default)]
pub struct Client {
    /// Answers that rarely change, by their command.
    kept: HashMap<String, (Instant, String)>,
}

/// A command under way, or its kept answer.
struct Call {
    line: String,
    answer: std::result::Result<Running, Result<String>>,
}

impl Call {
    fn start(program: &str, arguments: &[&str]) -> Self {
        Self::script(program, arguments, "")
    }

    /// scontrol takes several commands on its input, which costs half of what a process for each does.
    fn script(program: &str, arguments: &[&str], lines: &str) -> Self {
        let line = [&[program], arguments].concat().join(" ");
        let timeout = if program.starts_with("sacct") { DATABASE_TIMEOUT } else { TIMEOUT };
        let missing = || Error::NotFound(format!("{program} is not in PATH; run this on the cluster, or try --demo"));
        let started = command::client(program).ok_or_else(missing).and_then(|mut command| {
            Running::gathered(command.args(arguments), lines, timeout).map_err(|error| failure(&line, &error))
        });
        Self { line, answer: started.map_err(Err) }
    }

    fn finish(self) -> Result<String> {
        self.answer.map_or_else(|kept| kept, |running| running.output().map_err(|error| failure(&self.line, &error)))
    }
}

fn failure(line: &str, error: &std::io::Error) -> Error {
    let what: Vec<_> = line
        .split(' ')
        .filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
        .take(3)
        .collect();
    let said = error.to_string();
    let hint = if said.contains("permission denied") { "; the site's PrivateData hides this from you" } else { "" };
    Error::Failed(format!("{} failed: {said}{hint}", what.join(" ")))
}

impl Client {
    pub fn own_name() -> String {
        let uid = unistd::getuid();
        User::from_uid(uid).ok().flatten().map_or(uid.to_string(), |user| user.name)
    }

    fn start_kept(&self, program: &str, arguments: &[&str]) -> Call {
        let line = [&[program], arguments].concat().join(" ");
        match self.kept.get(&line).filter(|(since, _)| since.elapsed() < KEPT_FOR) {
            Some((_, text)) => Call { line, answer: Err(Ok(text.clone())) },
            None => Call::start(program, arguments),
        }
    }

    fn keep(&mut self, call: Call) -> Result<String> {
        let (line, is_new) = (call.line.clone(), call.answer.is_ok());
        call.finish().inspect(|text| self.kept.extend(is_new.then(|| (line, (Instant::now(), text.clone())))))
    }

    fn config(&mut self) -> Result<Config> {
        self.keep(self.start_kept("scontrol", &["show", "config"])).map(|text| Config::parse(&text))
    }

    /// It loads no job.
    pub fn state(&mut self, user: Option<&str>) -> Result<State> {
        let of_user = user
            .map_or(String::new(), |user| format!("show assoc_mgr flags=assoc,qos users={}\n", without_blanks(user)));
        let lists = Call::script(
            "scontrol",
            &["-a", "-d", "-o"],
            &format!("show node\nshow partition\nshow reservation\n{of_user}"),
        );
        let config = self.config()?;
        let accounts = user
            .filter(|_| config.has("AccountingStorageType", "slurmdbd"))
            .map(|user| self.start_limits(user, &config));
        let text = lists.finish()?;
        let mut state = State { config, ..State::parse(&text, time::now())? };
        let Some(user) = user else { return Ok(state) };
        let mut rights = Rights { user: user.to_owned(), ..Rights::default() };
        if let Some([associations, qos]) = accounts {
            let listed = self.keep(associations).and_then(|associations| Ok((associations, self.keep(qos)?)));
            let (associations, qos) = listed.unwrap_or_else(|error| {
                state.notes.push(format!("your QOS and some limits are not known, and may stop a job: {error}"));
                Default::default()
            });
            rights = Rights::read(
                user,
                text.split_once("Association Manager").map_or("", |(_, manager)| manager),
                &associations,
                &qos,
            );
        }
        let named = state
            .partitions
            .iter()
            .flat_map(|partition| &partition.groups)
            .chain(state.reservations.iter().flat_map(|own| &own.groups));
        rights.groups = groups_of(user, named.collect());
        rights.host = unistd::gethostname()
            .ok()
            .map(|host| host.to_string_lossy().split('.').next().unwrap_or_default().to_owned());
        if !unistd::getuid().is_root() {
            let hidden = [
                ("reservations", "others' reservations, so a GPU may not stay free as long as shown"),
                ("usage", "the limits of your accounts, which may stop a job"),
            ];
            let hidden = hidden.iter().filter(|(what, _)| state.config.hides(what));
            state
                .notes
                .extend(hidden.map(|(what, effect)| format!("PrivateData={what} hides {effect}")).collect::<Vec<_>>());
        }
        Ok(State { rights: Some(rights), ..state })
    }

    fn start_limits(&self, user: &str, config: &Config) -> [Call; 2] {
        let ([associations, qos], cluster) = (rights::formats(), format!("cluster={}", config.value("ClusterName")));
        [
            self.start_kept("sacctmgr", &["-nP", "show", "assoc", &format!("user={user}"), &cluster, &associations]),
            self.start_kept("sacctmgr", &["-nP", "show", "qos", &qos]),
        ]
    }

    /// The closure waits for them, so that other questions can be asked meanwhile.
    pub fn start_jobs(&mut self, whose: Whose) -> Result<impl FnOnce() -> Result<Vec<Job>> + use<>> {
        let has_gpu_tres = matches!(whose, Whose::Holders)
            && self.config()?.value("AccountingStorageTRES").split(',').any(|name| name == "gres/gpu");
        let (fields, states) = match whose {
            Whose::Holders => ([HOLDING, if has_gpu_tres { &[] } else { REQUEST }].concat(), "R,CF,S,ST"),
            Whose::Rivals => ([HOLDING, REQUEST, WAITING].concat(), "R,CF,S,ST,PD"),
            Whose::User(_) | Whose::Everyone => (Self::all_fields(), "all"),
        };
        let (gap, end) = (secret_delimiter(), secret_delimiter());
        let format = format!("--Format={}:{end}", fields.join(&format!(":{gap},")));
        let mut arguments =
            vec!["--all".to_owned(), "--noheader".into(), "--sort=i".into(), format!("--states={states}"), format];
        if let Whose::User(user) = whose {
            arguments.push(format!("--user={user}"));
        }
        let call = Call::start("squeue", &arguments.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(move || Job::list(&call.finish()?, &fields, &gap, &end))
    }

    fn all_fields() -> Vec<&'static str> {
        [HOLDING, REQUEST, WAITING, DETAILS].concat()
    }

    /// From rows with `|` between the fields that the first row names.
    pub fn saved_jobs(text: &str) -> Result<Vec<Job>> {
        let (header, rows) = text.split_once('\n').unwrap_or_default();
        Job::list(rows, &header.split('|').collect::<Vec<_>>(), "|", "\n")
    }

    /// What to tell a user who asks for others' jobs, if the site hides those.
    pub fn hidden_jobs(&mut self) -> Option<String> {
        let is_hidden = !unistd::getuid().is_root() && self.config().is_ok_and(|config| config.hides("jobs"));
        is_hidden.then(|| {
            "PrivateData=jobs hides other users' jobs from you; the GPU counts come from the nodes, and are whole"
                .to_owned()
        })
    }

    /// The text of `scontrol show job`.
    pub fn show_job(id: &str) -> Result<String> {
        Call::start("scontrol", &["-a", "show", "job", id]).finish()
    }

    /// `None` unless it is the user's own batch job.
    pub fn script(id: u64) -> Option<String> {
        Call::start("scontrol", &["write", "batch_script", &id.to_string(), "-"]).finish().ok()
    }

    pub fn cancel(id: &str) -> Result<()> {
        // scancel does not take the throttle of `8_[2-6%1]`.
        let id = id.split_once('%').map_or(id.to_owned(), |(tasks, _)| format!("{tasks}]"));
        Call::start("scancel", &[&id]).finish().map(drop)
    }

    /// How jobs that the controller has forgotten ended, if slurmdbd knows.
    pub fn outcomes(raw_ids: &[u64]) -> Vec<Job> {
        let ids = format!("--jobs={}", raw_ids.iter().map(u64::to_string).collect::<Vec<_>>().join(","));
        let listed =
            Call::start("sacct", &["-nPX", &ids, "--format=JobIDRaw,State,ExitCode,Start,End,NodeList"]).finish();
        let text = listed.unwrap_or_default().replace("None assigned", "");
        let mut jobs =
            Job::list(&text, &["JobID", "State", "exit_code", "StartTime", "EndTime", "NodeList"], "|", "\n")
                .unwrap_or_default();
        // `CANCELLED by 1001`.
        jobs.iter_mut().for_each(|job| job.state.truncate(job.state.find(' ').unwrap_or(job.state.len())));
        jobs
    }
}

fn without_blanks(name: &str) -> String {
    name.replace(char::is_whitespace, "")
}

/// Those of these groups that the user is in.
fn groups_of(user: &str, named: std::collections::BTreeSet<&String>) -> Vec<String> {
    let gids = || unistd::getgrouplist(&std::ffi::CString::new(user).ok()?, User::from_name(user).ok()??.gid).ok();
    let gids = if named.is_empty() { None } else { gids() }.unwrap_or_default();
    named
        .into_iter()
        .filter(|name| Group::from_name(name).ok().flatten().is_some_and(|group| gids.contains(&group.gid)))
        .cloned()
        .collect()
}
