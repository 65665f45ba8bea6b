//! What `watch` shows, and where.

use std::time::Duration;

use gresky::cluster::Job;
use gresky::syntax::text::shortened;
use gresky::syntax::time::Elapsed;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph};

use super::poller::Snapshot;
use crate::dashboard::sheet::{Lines, Sheet, plain};
use crate::dashboard::{jobs, journal};
use crate::output;

/// From here on, panes stand side by side.
const WIDE: u16 = 130;

#[derive(Clone, Copy, PartialEq)]
enum Pane {
    Jobs,
    Users,
    Events,
    Output,
    Pool,
}

const PANES: [Pane; 5] = [Pane::Jobs, Pane::Users, Pane::Events, Pane::Output, Pane::Pool];

pub struct Screen {
    me: String,
    shows_all: bool,
    may_cancel: bool,
    interval: Option<Duration>,
    snapshot: Option<Box<Snapshot>>,
    /// Of the last poll.
    failure: Option<String>,
    focus: Pane,
    /// By pane: the selected job, the lines up from the output's end, or else the first row.
    places: [usize; 5],
    pub tail: (String, Vec<String>),
    pub message: Option<String>,
    /// The job that is cancelled if the next key is y.
    pub question: Option<Job>,
}

impl Screen {
    pub fn new(me: String, shows_all: bool, may_cancel: bool, interval: Option<Duration>) -> Self {
        Self {
            me,
            shows_all,
            may_cancel,
            interval,
            snapshot: None,
            failure: None,
            focus: Pane::Jobs,
            places: [0; 5],
            tail: Default::default(),
            message: None,
            question: None,
        }
    }

    /// After a failure it keeps what it has.
    pub fn take(&mut self, polled: gresky::Result<Box<Snapshot>>) {
        self.failure = polled.as_ref().err().map(ToString::to_string);
        self.message.take_if(|message| message.starts_with("The next poll"));
        if let Ok(snapshot) = polled {
            let selected =
                self.selected().and_then(|old| snapshot.jobs.iter().position(|job| job.raw_id == old.raw_id));
            self.places[Pane::Jobs as usize] = selected.unwrap_or(0);
            self.snapshot = Some(snapshot);
        }
    }

    pub fn selected(&self) -> Option<&Job> {
        let jobs = &self.snapshot.as_ref()?.jobs;
        jobs.get(self.places[Pane::Jobs as usize]).or(jobs.last())
    }

    pub fn change_pane(&mut self, step: isize) {
        self.focus = PANES[(self.focus as isize + step).rem_euclid(PANES.len() as isize) as usize];
    }

    /// Drawing keeps it within the pane.
    pub fn scroll(&mut self, rows: isize) {
        let place = &mut self.places[self.focus as usize];
        *place = place.saturating_add_signed(if self.focus == Pane::Output { rows.saturating_neg() } else { rows });
    }

    pub fn ask_to_cancel(&mut self) {
        match self.selected().filter(|job| job.user == self.me && !job.is_over()) {
            _ if !self.may_cancel => {
                self.message = Some("To cancel jobs from here, start with gresky watch -I.".into())
            }
            None => self.message = Some("Select a job of yours that runs or waits.".into()),
            job => self.question = job.cloned(),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let Some(snapshot) = self.snapshot.take() else { return };
        let [head, body, foot] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(frame.area());
        let is_wide = body.width >= WIDE;
        let pool_width = if is_wide { body.width - 46 } else { body.width };
        let mut pool = lines(&snapshot.pool, pool_width);
        let table_height = pool.len();
        pool.extend(snapshot.reasons.iter().cloned().chain(snapshot.notes.iter().map(plain)));
        let wanted_height = if is_wide || body.height >= 30 { pool.len() } else { table_height };
        let pool_height = (wanted_height.min(999) as u16 + 1).min(body.height * 2 / 5);
        let jobs_height = (snapshot.jobs.len().clamp(1, 999) as u16 + 2).min(body.height * 3 / 10);
        let [top, of_jobs, rest] = Layout::vertical([Length(pool_height), Length(jobs_height), Fill(1)]).areas(body);
        let [of_pool, of_users, of_events, of_output] = if is_wide {
            let ([pool, users], [events, output]) = (
                Layout::horizontal([Length(pool_width), Fill(1)]).spacing(2).areas(top),
                Layout::horizontal([Length(62), Fill(1)]).spacing(2).areas(rest),
            );
            [pool, users, events, output]
        } else {
            let [middle, output] = Layout::vertical([Fill(1); 2]).areas(rest);
            let [users, events] = Layout::horizontal([Fill(1), Fill(2)]).spacing(2).areas(middle);
            [top, users, events, output]
        };
        self.draw_list(frame, Pane::Pool, of_pool, "GPUs", pool);
        self.draw_list(frame, Pane::Users, of_users, "Users", lines(&snapshot.holders, of_users.width));
        self.draw_list(
            frame,
            Pane::Events,
            of_events,
            "Events",
            lines(&journal::sheet(&snapshot.events), of_events.width),
        );
        self.draw_jobs(frame, of_jobs, &snapshot);
        self.draw_output(frame, of_output, snapshot.jobs.get(self.places[Pane::Jobs as usize]));
        let age = Elapsed(snapshot.taken.elapsed().as_secs() as i64);
        let alarm =
            self.failure.as_ref().map(|failure| plain(format!("The data is {age} old: {failure}")).red().bold());
        frame.render_widget(alarm.unwrap_or(snapshot.headline.clone()), head);
        frame.render_widget(self.footer(&snapshot), foot);
        if !output::has_colour() {
            frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        self.snapshot = Some(snapshot);
    }

    fn footer(&self, snapshot: &Snapshot) -> Line<'static> {
        let pace = self.interval.map_or("manual".to_owned(), |interval| format!("every {} s", interval.as_secs()));
        let keys = format!(
            "q quit  r poll  Tab pane  ↑↓ move{}  │ {} s old, {pace}",
            if self.may_cancel { "  c cancel" } else { "" },
            snapshot.taken.elapsed().as_secs()
        );
        match (&self.question, &self.message) {
            (Some(job), _) => {
                plain(format!("Cancel job {} ({})? [y/N]", job.id, shortened(&job.more().name, 30))).reversed().bold()
            }
            (_, Some(message)) => plain(message).bold(),
            _ => keys.into(),
        }
    }

    fn pane(&self, frame: &mut Frame, pane: Pane, area: Rect, title: &str, lines: Lines) {
        let title = plain(format!(" {title} ")).bold();
        let block = Block::new().borders(Borders::TOP).title(if pane == self.focus { title.reversed() } else { title });
        frame.render_widget(Paragraph::new(lines).block(block), area);
    }

    /// The first line stays in view.
    fn draw_list(&mut self, frame: &mut Frame, pane: Pane, area: Rect, title: &str, mut lines: Lines) {
        let (first, hidden) =
            (&mut self.places[pane as usize], lines.len().saturating_sub(usize::from(area.height).max(2) - 1));
        *first = hidden.min(*first);
        let title = if hidden > *first { format!("{title} ↓") } else { title.to_owned() };
        lines.drain(1.min(lines.len())..(1 + *first).min(lines.len()));
        self.pane(frame, pane, area, &title, if lines.len() > 1 { lines } else { vec![plain("None.")] });
    }

    fn draw_jobs(&mut self, frame: &mut Frame, area: Rect, snapshot: &Snapshot) {
        let (all, rows) = (&snapshot.jobs, usize::from(area.height).max(3) - 2);
        let selected = self.places[Pane::Jobs as usize].min(all.len().saturating_sub(1));
        self.places[Pane::Jobs as usize] = selected;
        let first = selected.saturating_sub(rows / 2).min(all.len().saturating_sub(rows));
        let now = snapshot.now + snapshot.taken.elapsed().as_secs() as i64;
        let mut lines = lines(
            &jobs::sheet(&all[first..all.len().min(first + rows)], self.shows_all, now),
            area.width.saturating_sub(2),
        );
        for (row, line) in lines.iter_mut().enumerate() {
            line.spans.insert(0, if row == 1 + selected - first { "▶ ".bold() } else { "  ".into() });
        }
        let title = if all.is_empty() { "Jobs".to_owned() } else { format!("Jobs {}/{}", selected + 1, all.len()) };
        self.pane(frame, Pane::Jobs, area, &title, if all.is_empty() { vec![plain("None.")] } else { lines });
    }

    fn draw_output(&mut self, frame: &mut Frame, area: Rect, job: Option<&Job>) {
        let (path, rows) = (job.and_then(|job| job.more().stdout.as_ref()), usize::from(area.height).saturating_sub(1));
        let text = if path == Some(&self.tail.0) { &self.tail.1[..] } else { &[] };
        let back = self.places[Pane::Output as usize].min(text.len().saturating_sub(rows));
        self.places[Pane::Output as usize] = back;
        let lines = match job.filter(|job| job.is_pending()) {
            Some(job) => vec![plain(format!("It waits: {}. See gresky why {}", job.more().reason, job.raw_id))],
            None => text[text.len().saturating_sub(rows + back)..text.len() - back].iter().map(plain).collect(),
        };
        self.pane(frame, Pane::Output, area, &format!("Output {}", path.map_or("", |path| path)), lines);
    }
}

fn lines(sheet: &Sheet, width: u16) -> Lines {
    sheet.lines(Some(width)).unwrap_or_default()
}
