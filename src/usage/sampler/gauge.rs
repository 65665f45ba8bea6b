//! Reads the GPUs on a thread of its own, which a hung driver can keep.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use nvml_wrapper::Nvml;

use super::amd;
use super::nvidia::Nvidia;
use crate::Root;
use crate::hardware::Vendor;
use crate::usage::Device;

pub struct Wanted {
    pub job: u64,
    pub cgroups: Vec<String>,
    pub gpu: Device,
    /// Whether another job has a claim on it too.
    pub is_shared: bool,
}

/// The job's part alone. `None` is unknown.
#[derive(Default)]
pub struct Reading {
    pub percent: Option<f64>,
    pub used_bytes: Option<u64>,
    pub all_bytes: Option<u64>,
    pub watts: Option<f64>,
}

/// With the first fault.
type Answer = (Vec<Reading>, Option<String>);

pub struct Gauge {
    questions: Sender<Vec<Wanted>>,
    answers: Receiver<Answer>,
    is_owed_an_answer: bool,
}

impl Gauge {
    pub fn start(root: Root) -> Self {
        let ((questions, asked), (answering, answers)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || answer(&asked, &answering, &root));
        Self { questions, answers, is_owed_an_answer: false }
    }

    pub fn read(&mut self, wanted: Vec<Wanted>, patience: Duration) -> Answer {
        // A late answer is of no known moment, so it is dropped.
        let can_ask = !self.is_owed_an_answer || self.answers.try_recv().is_ok();
        let answer = (can_ask && self.questions.send(wanted).is_ok())
            .then(|| self.answers.recv_timeout(patience).ok())
            .flatten();
        self.is_owed_an_answer = answer.is_none();
        answer.unwrap_or((Vec::new(), Some("the driver does not answer, so this time is unmeasured".into())))
    }
}

/// NVML is open only while a job has one of its GPUs: an open one stands in the way of a reset or a new driver.
fn answer(questions: &Receiver<Vec<Wanted>>, answers: &Sender<Answer>, root: &Root) {
    let needs_nvml = |all: &Vec<Wanted>| all.iter().any(|wanted| wanted.gpu.vendor != Some(Vendor::Amd));
    let mut questions = questions.iter().peekable();
    while let Some(first) = questions.peek() {
        let nvml = if needs_nvml(first) {
            Nvml::init().map_err(|error| format!("cannot load NVML: {error}"))
        } else {
            Err(String::new())
        };
        let mut nvidia = nvml.as_ref().map(Nvidia::new);
        for all in questions.by_ref() {
            let mut fault = None;
            let read = |wanted: &Wanted| {
                let reading = match (wanted.gpu.vendor, &mut nvidia) {
                    (Some(Vendor::Amd), _) => amd::read(wanted, root),
                    (_, Ok(nvidia)) => nvidia.read(wanted, root),
                    (_, Err(error)) => Err(error.clone()),
                };
                reading.map_err(|error| _ = fault.get_or_insert(error)).unwrap_or_default()
            };
            let readings = all.iter().map(read).collect();
            if answers.send((readings, fault)).is_err() || nvidia.is_err() || !needs_nvml(&all) {
                break;
            }
        }
    }
}
