//! Tables as coloured lines, for the terminal and for `watch`. The colours are the terminal's own, and only those that
//! are legible on light and on dark.

use std::collections::BTreeMap;
use std::io::IsTerminal;

use gresky::table::{Cell, Table};
use ratatui::crossterm::style::{Attribute, Color as Ink, ContentStyle};
use ratatui::crossterm::terminal;
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};

use crate::output;
use crate::render::text::Layout;
use crate::render::{one_line, titles};

const BAR_WIDTH: u64 = 10;
/// For what is in use, what is neither that nor free, and what is free.
const GLYPHS: [(char, Color); 3] = [('█', Color::Blue), ('▒', Color::Yellow), ('░', Color::Green)];
pub const LEGEND: &str = "█ in use  ▒ idle, but not for you  ░ free";

pub type Lines = Vec<Line<'static>>;

pub struct Sheet {
    pub table: Table<'static>,
    /// The keys of the columns that a narrow terminal does without, the least needed first.
    pub spare: &'static [&'static str],
}

/// A part that is not 0 gets at least one place.
pub fn bar(used: u64, free: u64, total: u64) -> Cell<'static> {
    let parts = [used, total.saturating_sub(used + free), free];
    let mut widths = parts.map(|part| (part * BAR_WIDTH / total.max(1)).max(part.min(1)));
    let (widest, drawn) = ((0..3).max_by_key(|part| parts[*part]).unwrap_or(0), widths.iter().sum::<u64>());
    widths[widest] = (widths[widest] + BAR_WIDTH * total.min(1)).saturating_sub(drawn);
    GLYPHS
        .iter()
        .zip(widths)
        .flat_map(|((glyph, _), width)| std::iter::repeat_n(*glyph, width as usize))
        .collect::<String>()
        .into()
}

pub fn count(number: u64) -> Cell<'static> {
    Cell::Count(number as i64)
}

pub fn percent(part: u64, whole: u64) -> Cell<'static> {
    (part * 100 + whole / 2).checked_div(whole).map_or(Cell::None, |percent| Cell::Figure(percent.into(), "%"))
}

pub fn efficiency(percent: Option<f64>) -> Cell<'static> {
    percent.map_or(Cell::None, |percent| Cell::Figure((percent.round() as i64).into(), "%"))
}

/// From MB.
pub fn size(megabytes: u64) -> String {
    match megabytes {
        ..1024 => format!("{megabytes}M"),
        1024..10_000_000 => format!("{}G", (megabytes + 512) / 1024),
        _ => format!("{}T", (megabytes + (1 << 19)) >> 20),
    }
}

pub fn style(key: &str, cell: &Cell) -> Style {
    let colour = match (key, cell) {
        ("free" | "free_gpus", Cell::Count(1..)) => return Style::new().green().bold(),
        ("offline" | "down_nodes", Cell::Count(1..)) | ("left_seconds", Cell::Elapsed(..1800)) => Color::Red,
        ("efficiency", Cell::Figure(percent, _)) if *percent < 15.into() => Color::Red,
        ("left_seconds", Cell::Elapsed(..7200)) => Color::Yellow,
        ("state" | "_event", Cell::Text(text)) => match text.split(' ').next().unwrap_or_default() {
            "RUNNING" | "COMPLETED" | "started" | "up" => Color::Green,
            "PENDING" | "CONFIGURING" | "COMPLETING" | "SUSPENDED" | "CANCELLED" | "REQUEUED" | "ends" => Color::Yellow,
            _ => Color::Red,
        },
        _ => Color::Reset,
    };
    Style::new().fg(colour)
}

impl Sheet {
    /// The titles come first.
    pub fn lines(&self, width: Option<u16>) -> gresky::Result<Lines> {
        let (table, mut layout) = (&self.table, Layout::of(&self.table)?);
        layout.narrow(table, width.map_or(usize::MAX / 2, usize::from), self.spare);
        let mut lines = vec![Line::from_iter(layout.pieces(&titles(table)).map(|(_, title)| title)).bold()];
        let is_mine = table.columns.iter().position(|column| column.key == "_mine");
        table.for_each(|row| {
            let mut line = Line::default();
            for (index, piece) in layout.pieces(row) {
                let key = &*table.columns[index].key;
                match key.ends_with("_bar") {
                    true => line.extend(
                        GLYPHS
                            .map(|(glyph, colour)| piece.matches(glyph).collect::<String>().fg(colour))
                            .into_iter()
                            .chain([piece.replace(GLYPHS.map(|(glyph, _)| glyph), "").into()]),
                    ),
                    false => line.push_span(Span::styled(piece, style(key, &row[index]))),
                }
            }
            lines.push(if is_mine.is_some_and(|mark| row[mark] != Cell::None) { line.bold() } else { line });
            Ok(())
        })?;
        Ok(lines)
    }
}

/// Any text, made safe for the terminal.
pub fn plain(text: impl AsRef<str>) -> Line<'static> {
    one_line(text.as_ref()).into_owned().into()
}

/// Lines for standard output.
#[derive(Default)]
pub struct Page(Lines);

impl Page {
    pub fn line(&mut self, line: Line<'static>) -> &mut Self {
        self.0.push(line);
        self
    }

    pub fn lines(&mut self, lines: Lines) -> &mut Self {
        self.0.extend(lines);
        self
    }

    pub fn gap(&mut self) -> &mut Self {
        self.line(Line::default())
    }

    pub fn sheet(&mut self, sheet: &Sheet) -> output::Result<&mut Self> {
        let window = std::io::stdout().is_terminal().then(terminal::window_size).and_then(Result::ok);
        Ok(self.lines(sheet.lines(window.map(|window| window.columns).filter(|columns| *columns > 0))?))
    }

    pub fn print(&self) -> output::Result {
        let (has_colour, mut text) = (output::has_colour(), String::new());
        for line in &self.0 {
            for span in line.iter().filter(|span| !span.content.is_empty()) {
                let (style, mut ink) = (line.style.patch(span.style), ContentStyle::new());
                let inks = [
                    (Color::Red, Ink::DarkRed),
                    (Color::Green, Ink::DarkGreen),
                    (Color::Yellow, Ink::DarkYellow),
                    (Color::Blue, Ink::DarkBlue),
                ];
                if has_colour {
                    ink.foreground_color =
                        inks.iter().find(|(colour, _)| style.fg == Some(*colour)).map(|(_, ink)| *ink);
                    ink.attributes.extend(if style.add_modifier.contains(Modifier::BOLD) {
                        Attribute::Bold.into()
                    } else {
                        Default::default()
                    });
                }
                text += &ink.apply(&span.content).to_string();
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        output::print(&text).map(|()| output::Outcome::Done)
    }
}

/// A table alone, as `{"rows": [...]}`.
pub fn print_rows(sheet: &Sheet) -> output::Result {
    output::print_json(&BTreeMap::from([("rows", crate::render::json::rows(&sheet.table)?)]))
        .map(|()| output::Outcome::Done)
}
