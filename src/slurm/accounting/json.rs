//! `sacct --json`, from 21.08 on. Its jobs are rewritten as rows one at a time.

use std::fmt;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::dump::Dump;
use super::rewriter::Rewriter;
use crate::syntax::time::Elapsed;
use crate::{Error, Result};

const TITLES: &str = "JobID JobIDRaw JobName Comment WCKey Cluster Account User Partition QOS State AssocID ReservationId Start End ElapsedRaw Suspended AllocTRES AdminComment Submit Eligible TimelimitRaw NNodes";

/// The shape of these differs between releases.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    name: Value,
    comment: Value,
    wckey: Value,
    cluster: Value,
    account: Value,
    user: Value,
    partition: Value,
    qos: Value,
    state: Value,
    association: Value,
    reservation: Value,
    array: Value,
    het: Value,
    job_id: Value,
    time: Value,
    tres: Value,
    allocation_nodes: Value,
}

/// A string, a number, a list of one, or `{"set": true, "number": 1}`.
fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Array(items) => items.first().map(text).unwrap_or_default(),
        Value::Object(_) if value["set"] == true => text(&value["number"]),
        _ => String::new(),
    }
}

impl Details {
    fn cells(&self) -> Result<[String; 23], &'static str> {
        if !self.time.is_object() || !self.tres.is_object() {
            return Err("a job has no time or no tres, so this is not the output of sacct --json");
        }
        let member = |group: &Value, place: &str, joint: char| {
            let (leader, place) = (text(&group["job_id"]), text(&group[place]));
            (!matches!(&*leader, "" | "0") && !place.is_empty()).then(|| format!("{leader}{joint}{place}"))
        };
        let entry = |tres: &Value| match (text(&tres["type"]), text(&tres["name"]), text(&tres["count"])) {
            (.., count) if count.starts_with('-') => None,
            (kind, name, count) if name.is_empty() => {
                Some(format!("{kind}={count}{}", if kind == "mem" { "M" } else { "" }))
            }
            (kind, name, count) => Some(format!("{kind}/{name}={count}")),
        };
        let own = |value: &Value, key: &str| {
            Some(text(value)).filter(|text| !text.is_empty()).unwrap_or(text(&self.association[key]))
        };
        let time = |key: &str| text(&self.time[key]);
        Ok([
            member(&self.array, "task_id", '_').or(member(&self.het, "job_offset", '+')).unwrap_or(text(&self.job_id)),
            text(&self.job_id),
            text(&self.name),
            text(&self.comment["job"]),
            text(&self.wckey["wckey"]),
            text(&self.cluster),
            own(&self.account, "account"),
            own(&self.user, "user"),
            text(&self.partition),
            text(&self.qos),
            text(&self.state["current"]),
            text(&self.association["id"]),
            text(&self.reservation["id"]),
            time("start"),
            time("end"),
            time("elapsed"),
            Elapsed(time("suspended").parse().unwrap_or(0)).to_string(),
            self.tres["allocated"].as_array().into_iter().flatten().filter_map(entry).collect::<Vec<_>>().join(","),
            text(&self.comment["administrator"]),
            time("submission"),
            time("eligible"),
            time("limit"),
            text(&self.allocation_nodes),
        ])
    }
}

/// Visits the document, and the list of jobs in it.
struct Reader<'a>(&'a mut Rewriter);

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the output of sacct --json")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut document: M) -> Result<(), M::Error> {
        let mut has_jobs = false;
        while let Some(key) = document.next_key::<String>()? {
            match &*key {
                "jobs" => has_jobs = document.next_value_seed(Reader(self.0)).map(|()| true)?,
                "errors" => {
                    if let Some(error) = document.next_value::<Value>()?.get(0) {
                        return Err(de::Error::custom(format!("sacct reported an error, {error}")));
                    }
                }
                _ => _ = document.next_value::<IgnoredAny>()?,
            }
        }
        if has_jobs { Ok(()) } else { Err(de::Error::missing_field("jobs")) }
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut jobs: S) -> Result<(), S::Error> {
        while let Some(job) = jobs.next_element::<Details>()? {
            self.0.push(0, &job.cells().map_err(de::Error::custom)?).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, jobs: D) -> Result<(), D::Error> {
        jobs.deserialize_seq(self)
    }
}

pub(super) fn rewrite(path: &Path, file: File) -> Result<Dump> {
    // A job's name need not be UTF-8, and sacct copies it as it is.
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(file);
    let (mut out, mut json) =
        (Rewriter::new()?, serde_json::Deserializer::from_reader(BufReader::with_capacity(1 << 16, text)));
    let read = json.deserialize_map(Reader(&mut out)).and_then(|()| json.end());
    read.map_err(|error| Error::Parse(error.to_string()).at(path.display()))?;
    let mut dump = out.finish(path, &TITLES.split(' ').collect::<Vec<_>>())?;
    dump.has_own_lines = false;
    Ok(dump)
}
