//! The columns of sacct and sacctmgr that are read, or that help to tell a row's cells apart.

use crate::syntax::rows::Form;
use crate::syntax::text::is_same_title;
use crate::syntax::tres::for_each_holding;
use crate::syntax::{Syntax, time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    JobId,
    JobIdRaw,
    JobName,
    Comment,
    AdminComment,
    WcKey,
    Cluster,
    Account,
    User,
    Partition,
    Qos,
    State,
    AssocId,
    ReservationId,
    Submit,
    Eligible,
    Start,
    End,
    Elapsed,
    ElapsedRaw,
    Suspended,
    Limit,
    LimitRaw,
    Nodes,
    Cpus,
    AllocTres,
    AllocGres,
    Id,
    ParentName,
    NodeName,
    StateRaw,
    Tres,
    Flags,
    Assocs,
    /// One that is not read.
    Other,
}

pub(super) const COLUMN_COUNT: usize = Column::Other as usize + 1;

const NUMBER: Form = Form::Checked(|cell| cell.iter().all(u8::is_ascii_digit));
const TIME: Form = Form::Checked(|cell| time::read(cell).is_some() || time::read_slashed(cell) != [None; 2]);
const DURATION: Form = Form::Checked(|cell| cell.is_empty() || cell == b"INVALID" || time::duration(cell).is_some());
const TRES: Form = Form::Checked(|cell| for_each_holding(cell, Syntax::Tres, drop).is_ok());
const JOB_ID: Form = Form::Checked(|cell| cell.first().is_some_and(u8::is_ascii_digit) && !cell.contains(&b' '));
const STATE: Form = Form::Checked(|cell| {
    cell.first_chunk::<4>().is_some_and(|start| start.iter().all(u8::is_ascii_uppercase) || start == b"OUT_")
});
pub(super) const TRAILER: Form = Form::Checked(<[u8]>::is_empty);

/// A column's first title is the one to ask Slurm for.
const TITLES: [(&str, Column, Form); 49] = [
    ("JobID", Column::JobId, JOB_ID),
    ("JobIDRaw", Column::JobIdRaw, JOB_ID),
    ("JobName", Column::JobName, Form::Free),
    ("Comment", Column::Comment, Form::Free),
    ("WCKey", Column::WcKey, Form::Free),
    ("Cluster", Column::Cluster, Form::Word),
    ("Account", Column::Account, Form::Word),
    ("User", Column::User, Form::Word),
    ("Partition", Column::Partition, Form::Word),
    ("QOS", Column::Qos, Form::Word),
    ("State", Column::State, STATE),
    ("AssocID", Column::AssocId, NUMBER),
    ("ReservationId", Column::ReservationId, NUMBER),
    ("Start", Column::Start, TIME),
    ("TimeStart", Column::Start, TIME),
    ("End", Column::End, TIME),
    ("TimeEnd", Column::End, TIME),
    ("Elapsed", Column::Elapsed, DURATION),
    ("ElapsedRaw", Column::ElapsedRaw, NUMBER),
    ("Suspended", Column::Suspended, DURATION),
    ("AllocTRES", Column::AllocTres, TRES),
    ("AllocGRES", Column::AllocGres, Form::Word),
    ("ID", Column::Id, NUMBER),
    ("ParentName", Column::ParentName, Form::Word),
    ("Par Name", Column::ParentName, Form::Word),
    ("NodeName", Column::NodeName, Form::Word),
    ("StateRaw", Column::StateRaw, NUMBER),
    ("TRES", Column::Tres, TRES),
    ("Flags", Column::Flags, Form::Word),
    ("Assocs", Column::Assocs, Form::Word),
    ("Submit", Column::Submit, TIME),
    ("Eligible", Column::Eligible, TIME),
    ("Timelimit", Column::Limit, Form::Word),
    ("TimelimitRaw", Column::LimitRaw, Form::Word),
    ("NNodes", Column::Nodes, Form::Word),
    ("AllocNodes", Column::Nodes, Form::Word),
    ("NCPUS", Column::Cpus, Form::Word),
    ("AllocCPUS", Column::Cpus, Form::Word),
    ("DBIndex", Column::Other, NUMBER),
    ("ReqTRES", Column::Other, TRES),
    ("AdminComment", Column::AdminComment, Form::Free),
    ("SystemComment", Column::Other, Form::Free),
    ("Constraints", Column::Other, Form::Free),
    ("Extra", Column::Other, Form::Free),
    ("Reason", Column::Other, Form::Free),
    ("SubmitLine", Column::Other, Form::Free),
    ("WorkDir", Column::Other, Form::Free),
    ("StdOut", Column::Other, Form::Free),
    ("StdErr", Column::Other, Form::Free),
];

impl Column {
    pub(super) fn titled(title: &[u8]) -> Option<(Self, Form)> {
        let known = TITLES.iter().find(|(known, ..)| is_same_title(known.as_bytes(), title));
        known.map(|(_, column, form)| (*column, *form))
    }

    pub fn title(self) -> &'static str {
        TITLES.iter().find(|(_, column, _)| *column == self).map_or("", |(title, ..)| title)
    }
}

/// As Slurm's `--format` takes them.
pub(super) fn format_of(columns: &[Column]) -> String {
    columns.iter().map(|column| column.title()).collect::<Vec<_>>().join(",")
}
