//! Writes to the flagged users who are due a mail, and logs each mail once the server has accepted it.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use gresky::alert::{Body, Config, Hold, Person, Rota, Verdict};
use gresky::{Error, Result};
use lettre::message::Mailbox;

use super::directory::Directory;
use super::mail::Mailer;
use crate::files::Pending;
use crate::{output, render};

const LOCK_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Only says who is due a mail.
    Foresee,
    Preview,
    Send,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Due,
    Sent,
    Held,
    Failed,
}

pub struct Letter<'a> {
    pub user: &'a str,
    pub status: Status,
    /// Why it is held or has failed.
    pub reason: Option<String>,
    /// The user's address, and those of the copies.
    pub to: Option<Mailbox>,
    pub copies: Vec<Mailbox>,
    pub body: Option<Body>,
}

pub struct Courier<'a> {
    config: &'a Config,
    pub rota: Rota,
    mode: Mode,
    pub to_users: bool,
    pub to_admins: bool,
    mailer: Mailer<'a>,
    /// Once a mail has gone out unlogged, no more do.
    can_log: bool,
    pub faults: Vec<String>,
    _lock: Option<File>,
}

impl<'a> Courier<'a> {
    /// To send, it waits until no other run does.
    pub fn new(config: &'a Config, rota: Rota, mode: Mode) -> Result<Self> {
        let _lock = config.logs.as_deref().filter(|_| mode == Mode::Send).map(lock).transpose()?;
        let mailer = Mailer::new(&config.post);
        Ok(Self {
            config,
            rota,
            mode,
            to_users: true,
            to_admins: true,
            mailer,
            can_log: true,
            faults: Vec::new(),
            _lock,
        })
    }

    /// The letters of each verdict.
    pub fn deliver<'v>(&mut self, verdicts: &[Verdict<'v>], days: i64) -> Vec<Vec<Letter<'v>>> {
        let mut letters: Vec<Vec<_>> = verdicts
            .iter()
            .map(|verdict| verdict.flagged().map(|person| self.foresee(verdict, person)).collect())
            .collect();
        if self.mode == Mode::Foresee {
            return letters;
        }
        let due: BTreeSet<_> =
            letters.iter().flatten().filter(|letter| letter.status == Status::Due).map(|letter| letter.user).collect();
        let directory = Directory::of(&self.config.post, &Vec::from_iter(due));
        let lay_out = |table: &gresky::table::Table| render::text::to_string(table).unwrap_or_default();
        for (verdict, letters) in verdicts.iter().zip(&mut letters) {
            for (person, letter) in
                verdict.flagged().zip(&mut *letters).filter(|(_, letter)| letter.status == Status::Due)
            {
                letter.body = Some(verdict.letter(person, &directory.greeting(person.name), days, &lay_out));
                if let Err(fault) = self.write_to_user(verdict, person, letter, &directory) {
                    (letter.status, letter.reason) = (Status::Failed, Some(fault));
                }
            }
            letters.iter_mut().for_each(|letter| self.finish(verdict, letter));
        }
        letters
    }

    fn foresee<'v>(&mut self, verdict: &Verdict<'v>, person: &Person<'v>) -> Letter<'v> {
        let (status, reason) = match self.rota.hold(verdict, person) {
            None => (Status::Due, None),
            Some(Hold::Rule(reason)) => (Status::Held, Some(reason)),
            Some(Hold::Fault(reason)) => (Status::Failed, Some(reason)),
        };
        Letter { user: person.name, status, reason, to: None, copies: Vec::new(), body: None }
    }

    fn write_to_user<'v>(
        &mut self,
        verdict: &Verdict<'v>,
        person: &Person<'v>,
        letter: &mut Letter,
        directory: &Directory,
    ) -> Result<(), String> {
        letter.to = self.to_users.then(|| directory.address(person.name)).transpose()?;
        let (Some(to), Some(body), Some(history), Mode::Send) =
            (&letter.to, &letter.body, &mut self.rota.history, self.mode)
        else {
            return Ok(());
        };
        if !self.can_log {
            return Err("the last mail could not be logged".into());
        }
        let (entry, worded) = (verdict.entry, |error: Error| error.to_string());
        let (path, folder, log) =
            (history.path(entry.kind, person.name)?, history.folder(entry.kind), history.log(entry.kind, person.name)?);
        let longer = log.with_mail(verdict, person, self.rota.now).map_err(worded)?;
        // Written first, so that a full disk stops the mail and not its record.
        make_folder(&folder).map_err(worded)?;
        let record = Pending::write(&path, |out| longer.write(out).map_err(render::failed)).map_err(worded)?;
        self.mailer.send(to, &entry.subject, body)?;
        (*log, letter.status) = (longer, Status::Sent);
        if let Err(error) = record.publish() {
            self.can_log = false;
            self.faults.push(format!("{} was mailed, and will be again: {error}", person.name));
        }
        Ok(())
    }

    /// Sends its copies, or tells its fault.
    fn finish(&mut self, verdict: &Verdict, letter: &mut Letter) {
        let entry = verdict.entry;
        if let (Status::Failed, Some(reason)) = (letter.status, &letter.reason) {
            let to = letter.to.as_ref().map_or(String::new(), |to| format!(" at {to}"));
            return self.faults.push(format!("{}: {}{to} was not mailed: {reason}", entry.name, letter.user));
        }
        let Some(body) = letter.body.as_ref().filter(|_| self.to_admins) else { return };
        letter.copies = entry.admins.iter().filter(|admin| self.send(admin, &entry.subject, body)).cloned().collect();
    }

    pub fn send_report(&mut self, body: &Body) {
        for to in &self.config.post.report_to {
            if self.mode == Mode::Preview {
                output::note(format_args!("the reports would go to {to}"));
            }
            self.send(to, "Cluster Utilization Report", body);
        }
    }

    /// Whether it went out, or would have.
    fn send(&mut self, to: &Mailbox, subject: &str, body: &Body) -> bool {
        let sent = if self.mode == Mode::Preview { Ok(()) } else { self.mailer.send(to, subject, body) };
        sent.map_err(|fault| self.faults.push(format!("{to} was not mailed: {fault}"))).is_ok()
    }
}

fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|source| Error::Write { path: folder.to_owned(), source })
}

fn lock(folder: &Path) -> Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    make_folder(folder)?;
    let (path, start) = (folder.join(".gresky.lock"), Instant::now());
    let failed = |source| Error::Write { path: path.clone(), source };
    // A user who could open it could hold up every run.
    let file = File::options().append(true).create(true).mode(0o660).open(&path).map_err(failed)?;
    for tries in 0.. {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::Error(error)) => return Err(failed(error)),
            Err(_) if start.elapsed() > LOCK_TIMEOUT => {
                return Err(Error::Failed(format!("another run has held {} for an hour", path.display())));
            }
            Err(_) if tries == 0 => output::note("waiting for another run to finish its mail"),
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
    }
    Ok(file)
}
