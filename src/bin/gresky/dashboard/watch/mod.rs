//! `gresky watch`: the terminal, and the loop that answers keys and polls.

mod poller;
mod screen;
mod tail;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use gresky::Error;
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseEventKind,
};
use ratatui::crossterm::{cursor, execute};
use signal_hook::consts::SIGTERM;

use self::poller::{Order, Poller, Snapshot};
use self::screen::Screen;
use super::jobs::Owner;
use super::view::View;
use super::wait::Pace;
use crate::duration;
use crate::output::{Outcome, Result};

#[derive(clap::Args)]
#[command(
    after_help = "Keys: q quits, r polls now, Tab changes pane, and the arrows, j, k, PgUp, PgDn and the wheel move.\n\n\
    Examples:\n  gresky watch -p gpu_h200 --interval 30\n  gresky watch --demo"
)]
pub struct Watch {
    #[command(flatten)]
    owner: Owner,
    #[command(flatten)]
    pace: Pace,
    /// Poll only when r is pressed, as with --interval 0
    #[arg(long)]
    manual: bool,
    /// Let c or x cancel the selected job of yours, after a question
    #[arg(long, short = 'I')]
    interactive: bool,
    /// Ring this long before a job's time limit; 0 is never
    #[arg(long, value_name = "MINUTES", default_value = "10", value_parser = duration::in_minutes)]
    warn: u32,
    #[command(flatten)]
    view: View,
}

enum News {
    Input(io::Result<Event>),
    Polled(gresky::Result<Box<Snapshot>>),
    /// The end of a file, with its path.
    Tail(String, Vec<String>),
    Said(String),
}

/// Gives the terminal back when it is dropped.
struct Restorer;

impl Drop for Restorer {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), DisableMouseCapture, cursor::Show);
        let _ = ratatui::try_restore();
    }
}

impl Watch {
    pub fn run(self) -> Result {
        if !io::stdout().is_terminal() {
            return Err(Error::Failed(
                "watch needs a terminal; for a script there are gresky jobs and gresky wait".into(),
            )
            .into());
        }
        let [interval, least] = self.pace.intervals()?;
        let interval = (!self.manual && self.pace.interval > 0).then_some(interval);
        let mut poller = Poller::new(self.view.source(), &self.owner, &self.view.partition, self.warn.into());
        let first = poller.poll()?;
        let mut screen = Screen::new(poller.me.clone(), self.owner.all, self.interactive, interval);
        let (sender, news) = mpsc::channel();
        let _ = sender.send(News::Polled(Ok(first)));
        let (orders, paths) = (poller.spawn(sender.clone(), interval, least), tail::spawn(sender.clone()));
        let mut signals = crate::signals::stops()?;
        let (_restorer, mut terminal) = (Restorer, ratatui::try_init()?);
        execute!(io::stdout(), EnableMouseCapture)?;
        // Its own thread, so that it also works while the loop is stuck on a terminal that has gone.
        std::thread::spawn(move || {
            let signal = signals.forever().next().unwrap_or(SIGTERM);
            drop(Restorer);
            std::process::exit(128 + signal);
        });
        std::thread::spawn(move || while sender.send(News::Input(event::read())).is_ok() {});
        let (mut shown_path, mut next_draw) = (None, Instant::now());
        loop {
            match news.recv_timeout(next_draw.saturating_duration_since(Instant::now())) {
                Ok(News::Input(input)) => match input? {
                    Event::Key(key) if key.kind != KeyEventKind::Release && !answer(key, &mut screen, &orders) => {
                        return Ok(Outcome::Done);
                    }
                    Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => screen.scroll(1),
                    Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => screen.scroll(-1),
                    Event::Mouse(_) => continue,
                    _ => {}
                },
                Ok(News::Polled(polled)) => {
                    (0..polled.as_ref().map_or(0, |snapshot| snapshot.news.min(12))).for_each(|_| self.pace.ring());
                    screen.take(polled);
                }
                Ok(News::Tail(path, lines)) => screen.tail = (path, lines),
                Ok(News::Said(words)) => screen.message = Some(words),
                Err(_) => {}
            }
            let path = screen.selected().and_then(|job| job.more().stdout.clone());
            if path != shown_path {
                let _ = paths.send(path.clone());
                shown_path = path;
            }
            terminal.draw(|frame| screen.draw(frame))?;
            next_draw = Instant::now() + Duration::from_secs(1);
        }
    }
}

/// False if the key ends the program.
fn answer(key: KeyEvent, screen: &mut Screen, orders: &Sender<Order>) -> bool {
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return !matches!(key.code, KeyCode::Char('c' | 'd'));
    }
    screen.message = None;
    if let Some(job) = screen.question.take() {
        match key.code {
            KeyCode::Char('y' | 'Y') => _ = orders.send(Order::Cancel(job.id)),
            _ => screen.message = Some("Nothing was cancelled.".into()),
        }
        return true;
    }
    match key.code {
        KeyCode::Char('q') | KeyCode::Esc => return false,
        KeyCode::Char('r') => _ = orders.send(Order::Poll),
        KeyCode::Char('c' | 'x') => screen.ask_to_cancel(),
        KeyCode::Tab => screen.change_pane(1),
        KeyCode::BackTab => screen.change_pane(-1),
        KeyCode::Down | KeyCode::Char('j') => screen.scroll(1),
        KeyCode::Up | KeyCode::Char('k') => screen.scroll(-1),
        KeyCode::PageDown => screen.scroll(10),
        KeyCode::PageUp => screen.scroll(-10),
        KeyCode::Home => screen.scroll(isize::MIN),
        KeyCode::End => screen.scroll(isize::MAX),
        _ => {}
    }
    true
}
