//! slurm.conf's `NodeName=` lines.

use super::keys::Scope;
use super::problems::{Problem, Problems};
use crate::syntax::conf::{Line, Pair, Pairs};

/// A node line, with what it takes from the `DEFAULT` lines before it.
pub struct NodeLine<'a> {
    pub names: Pair<'a>,
    pub hostnames: Option<Pair<'a>>,
    pub gres: Option<Pair<'a>>,
    /// `Parameters=`, which adds to SlurmdParameters.
    pub parameters: &'a str,
    pub shape: Shape,
    /// Whether part of the line could not be read.
    pub is_broken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub sockets: u32,
    pub cores_per_socket: u32,
    pub threads_per_core: u32,
    pub cpus: u32,
}

impl Shape {
    pub const KEYS: [&'static str; 7] =
        ["CPUs", "Procs", "Boards", "Sockets", "SocketsPerBoard", "CoresPerSocket", "ThreadsPerCore"];

    pub fn cores(&self) -> u32 {
        self.sockets.saturating_mul(self.cores_per_socket)
    }

    pub fn threads(&self) -> u32 {
        self.cores().saturating_mul(self.threads_per_core)
    }

    fn new([cpus, procs, boards, sockets, per_board, cores, threads]: [Option<u32>; 7]) -> Self {
        let (boards, cores_per_socket, threads_per_core) =
            (boards.unwrap_or(1), cores.unwrap_or(1), threads.unwrap_or(1));
        let (cpus, per_socket) = (cpus.or(procs), cores_per_socket * threads_per_core);
        let from_cpus = cpus.filter(|cpus| cpus % per_socket == 0).map(|cpus| cpus / per_socket);
        let sockets = per_board.map(|per_board| per_board * boards).or(sockets).or(from_cpus).unwrap_or(boards);
        let shape = Self { sockets, cores_per_socket, threads_per_core, cpus: 0 };
        // Slurm resets a CPUs= that counts neither sockets, cores nor threads.
        Self { cpus: cpus.filter(|cpus| [sockets, shape.cores()].contains(cpus)).unwrap_or(shape.threads()), ..shape }
    }
}

#[derive(Clone, Copy, Default)]
struct Values<'a> {
    shape: [Option<u32>; 7],
    gres: Option<Pair<'a>>,
    parameters: &'a str,
}

#[derive(Default)]
pub(super) struct NodeReader<'a> {
    defaults: Values<'a>,
    default_is_broken: bool,
    lines: Vec<NodeLine<'a>>,
}

impl<'a> NodeReader<'a> {
    /// False if this is some other kind of line.
    pub fn read(&mut self, line: &'a Line, problems: &mut Problems<'a>) -> bool {
        let mut pairs = Pairs::new(line);
        let Some(names) = pairs.next().filter(|pair| pair.is("NodeName")) else { return false };
        let is_default = names.value.eq_ignore_ascii_case("DEFAULT");
        let (mut values, mut hostnames, mut last, known_problems) = (self.defaults, None, names, problems.count);
        if names.value.eq_ignore_ascii_case("ALL") {
            problems.push(Problem::BadValue(names, "a node's name: ALL is reserved"));
        }
        problems.require_plain(line, names.value);
        for pair in pairs.by_ref() {
            last = pair;
            match problems.known_key(pair, Scope::Node).map_or("", |key| key.name) {
                "NodeHostname" | "NodeAddr" | "BcastAddr" if is_default => problems.push(Problem::NotInDefault(pair)),
                "NodeHostname" => hostnames = Some(pair),
                "Gres" => {
                    problems.require_plain(line, pair.value);
                    values.gres = Some(pair);
                }
                "Parameters" => values.parameters = pair.value,
                "RealMemory" | "MemSpecLimit" | "TmpDisk" | "Weight" | "CoreSpecCount"
                    if number(pair.value).is_none() =>
                {
                    problems.push(Problem::BadValue(pair, "a whole number with no unit"));
                }
                key => {
                    let Some(index) = Shape::KEYS.iter().position(|known| *known == key) else { continue };
                    match number(pair.value).and_then(|number| u16::try_from(number).ok()) {
                        Some(number) => values.shape[index] = Some(number.max(1).into()),
                        None => problems.push(Problem::BadValue(pair, "a whole number up to 65535")),
                    }
                }
            }
        }
        problems.require_end(line, &pairs, Some(last));
        let is_broken = self.default_is_broken || problems.count > known_problems;
        if is_default {
            (self.defaults, self.default_is_broken) = (values, is_broken);
        } else {
            let Values { gres, parameters, shape } = values;
            self.lines.push(NodeLine { names, hostnames, gres, parameters, shape: Shape::new(shape), is_broken });
        }
        true
    }

    pub fn finish(self) -> Vec<NodeLine<'a>> {
        self.lines
    }
}

/// As C's `strtoul` reads it: a leading 0 means octal.
fn number(text: &str) -> Option<u64> {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&text[2..], 16).ok(),
        [b'0', ..] => u64::from_str_radix(text, 8).ok(),
        _ if text.eq_ignore_ascii_case("UNLIMITED") || text.eq_ignore_ascii_case("INFINITE") => Some(u16::MAX.into()),
        _ => text.parse().ok(),
    }
}
