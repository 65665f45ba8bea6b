//! The flags that the dashboard's commands share, and where their data comes from.

use std::path::PathBuf;

use gresky::Result;
use gresky::cluster::{Atlas, Client, Job, State, Whose};
use gresky::syntax::time;
use gresky::usage::RunningRecords;

use crate::{demo, output};

#[derive(clap::Args)]
pub struct View {
    /// Only these partitions
    #[arg(long, short, value_name = "LIST", value_delimiter = ',')]
    pub partition: Vec<String>,
    /// Use a built-in example cluster
    #[arg(long)]
    pub demo: bool,
}

/// For the commands that can do without jobs.
#[derive(clap::Args)]
pub struct NodeView {
    #[command(flatten)]
    pub view: View,
    /// Saved output of `scontrol -d show node`, and of its partitions and reservations if you have it
    #[arg(long, value_name = "FILE", conflicts_with = "demo")]
    pub nodes: Option<PathBuf>,
}

pub enum Source {
    Live(Client),
    /// With its file's name.
    Saved(String, String),
    Demo,
}

pub type PendingJobs = Box<dyn FnOnce() -> Result<Vec<Job>>>;

impl View {
    pub fn source(&self) -> Source {
        if self.demo {
            output::note("this is the built-in example cluster, not this one");
        }
        if self.demo { Source::Demo } else { Source::Live(Client::default()) }
    }

    pub fn atlas<'a>(&self, state: &'a State) -> Result<Atlas<'a>> {
        state.notes.iter().for_each(output::note);
        Atlas::new(state, &self.partition)
    }
}

impl NodeView {
    pub fn source(&self) -> Result<Source> {
        self.nodes.as_ref().map_or_else(
            || Ok(self.view.source()),
            |path| Ok(Source::Saved(gresky::read_saved(path)?, path.display().to_string())),
        )
    }
}

impl Source {
    pub fn user(&self) -> String {
        if matches!(self, Self::Demo) { demo::USER.to_owned() } else { Client::own_name() }
    }

    pub fn now(&self) -> i64 {
        if matches!(self, Self::Demo) { demo::NOW } else { time::now() }
    }

    /// As that user may use it. With none, or from a saved text, access and limits are left out.
    pub fn state_for(&mut self, user: Option<&str>) -> Result<State> {
        match self {
            Self::Live(client) => client.state(user),
            Self::Saved(text, name) => State::saved(text, name, time::now()),
            Self::Demo => {
                State::parse(demo::CLUSTER, demo::NOW).map(|state| user.into_iter().fold(state, State::for_user))
            }
        }
    }

    pub fn state(&mut self) -> Result<State> {
        self.state_for(Some(&self.user()))
    }

    /// Asks at once. The closure waits for the answer.
    pub fn start_jobs(&mut self, whose: Whose) -> Result<PendingJobs> {
        let mut jobs = match self {
            Self::Live(client) => return Ok(Box::new(client.start_jobs(whose)?)),
            Self::Saved(..) => Vec::new(),
            Self::Demo => Client::saved_jobs(demo::QUEUE)?,
        };
        jobs.retain(|job| !matches!(whose, Whose::User(user) if user != job.user));
        Ok(Box::new(|| Ok(jobs)))
    }

    /// Gives the running jobs their efficiency, where the nodes measure it.
    pub fn measure<'j>(
        &self,
        records: &mut RunningRecords,
        atlas: &Atlas,
        jobs: impl IntoIterator<Item = &'j mut Job>,
    ) {
        if matches!(self, Self::Live(_)) {
            records.fill(atlas.cluster_name(), jobs, self.now());
        }
    }

    /// Why other users' jobs are missing, if they are.
    pub fn hidden_jobs(&mut self) -> Option<String> {
        if let Self::Live(client) = self { client.hidden_jobs() } else { None }
    }
}

pub fn finish(jobs: PendingJobs, atlas: &Atlas) -> Result<Vec<Job>> {
    let mut jobs = jobs()?;
    jobs.iter_mut().for_each(|job| atlas.complete(job));
    Ok(jobs)
}
