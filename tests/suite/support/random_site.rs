//! Seeded configurations: a sound one for random hardware, with some of the slips that admins make.

use fastrand::Rng;
use gresky::syntax::IdSet;

use super::machine::{Machine, Numbering};
use super::site::Site;

type Pairs = Vec<(&'static str, String)>;

struct Draft {
    rng: Rng,
    machine: Machine,
    has_nvml: bool,
    settings: Vec<&'static str>,
    shape: String,
    declared: Vec<String>,
    lines: Vec<Pairs>,
}

pub fn machine(rng: &mut Rng) -> Machine {
    let sockets = *rng.choice(&[1, 2, 2, 2, 4]).unwrap();
    let mut places: Vec<_> = (0..rng.u32(1..=4)).map(|_| rng.u32(..sockets)).collect();
    places.sort_unstable();
    let mut machine = Machine::new(sockets, *rng.choice(&[4, 6]).unwrap(), &places);
    machine.threads_per_core = rng.u32(1..=2);
    machine.numbering = rng.choice([Numbering::Linear, Numbering::Interleaved, Numbering::Adjacent]).unwrap();
    machine.numa_per_socket = (rng.u8(..4) == 0).then_some(2);
    if rng.u8(..4) == 0 {
        machine.gpus.last_mut().unwrap().model = "Tesla T4".to_owned();
    }
    if rng.u8(..4) == 0 {
        machine.gpus.iter_mut().rev().zip(0..).for_each(|(card, minor)| card.minor = Some(minor));
    }
    machine
}

pub fn site(seed: u64, version: &str) -> Site {
    let mut draft = Draft::sound(Rng::with_seed(seed), version);
    for _ in 0..draft.rng.u8(..4) {
        draft.slip();
    }
    let text = |pairs: &Pairs| pairs.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ");
    let gres = if draft.declared.is_empty() { String::new() } else { format!("Gres={}", draft.declared.join(",")) };
    let slurm = format!("NodeName=gpu[01-02] {} {gres}\nPartitionName=main Nodes=ALL Default=YES", draft.shape);
    let mut site = Site::new(draft.machine, &slurm, &draft.lines.iter().map(text).collect::<Vec<_>>().join("\n"));
    for setting in draft.settings {
        let key = setting.split_inclusive('=').next().unwrap();
        let others: String =
            site.read("slurm.conf").split_inclusive('\n').filter(|line| !line.starts_with(key)).collect();
        site.write("slurm.conf", if setting == key { others } else { format!("{setting}\n{others}") });
    }
    version.clone_into(&mut site.version);
    site
}

impl Draft {
    fn sound(mut rng: Rng, version: &str) -> Self {
        let mut machine = machine(&mut rng);
        let detector = (rng.u8(..4) == 0).then(|| if version >= "24.11" && rng.bool() { "nvidia" } else { "nvml" });
        // Slurm's stand-in for NVML takes cores for OS CPUs, so it is true only where the two are the same.
        if detector == Some("nvml") {
            (machine.threads_per_core, machine.numbering) = (1, Numbering::Linear);
        }
        let (is_typed, has_cores, has_nodes) = (rng.bool(), rng.u8(..4) > 0, rng.bool());
        let model = |name: &str| if name.contains("T4") { "t4" } else { "a100" };
        let line = |card: &super::machine::Card| {
            let pairs = [
                has_nodes.then(|| ("NodeName", "gpu[01-02]".to_owned())),
                Some(("Name", "gpu".to_owned())),
                is_typed.then(|| ("Type", model(&card.model).to_owned())),
                Some(("File", format!("/dev/nvidia{}", card.minor.unwrap()))),
                has_cores.then(|| ("Cores", machine.part(None, card.socket.unwrap()).to_string())),
            ];
            pairs.into_iter().flatten().collect()
        };
        let mut lines: Vec<Pairs> = machine.gpus.iter().map(line).collect();
        if let Some(detector) = detector {
            lines.truncate(if rng.bool() { 0 } else { lines.len() });
            lines.insert(0, vec![("AutoDetect", detector.to_owned())]);
        }
        let typed = machine
            .gpus
            .chunk_by(|a, b| a.model == b.model)
            .map(|run| format!("gpu:{}:{}", model(&run[0].model), run.len()));
        let declared = if is_typed { typed.collect() } else { vec![format!("gpu:{}", machine.gpus.len())] };
        let shape = format!(
            "Sockets={} CoresPerSocket={} ThreadsPerCore={}",
            machine.sockets, machine.cores_per_socket, machine.threads_per_core
        );
        Self { rng, machine, has_nvml: detector == Some("nvml"), settings: Vec::new(), shape, declared, lines }
    }

    fn pick(&mut self, values: &[&str]) -> String {
        (*self.rng.choice(values).unwrap()).to_owned()
    }

    /// Sets a key on one record or on all. No value removes it.
    fn set(&mut self, key: &'static str, values: &[&str]) {
        let (value, only) = (self.pick(values), self.rng.bool().then(|| self.rng.usize(..self.lines.len().max(1))));
        for (index, line) in self.lines.iter_mut().enumerate() {
            if only.is_none_or(|only| only == index) && line.iter().any(|(key, _)| *key == "Name") {
                let position = line.iter().position(|(own, _)| *own == key).unwrap_or(if key == "NodeName" {
                    0
                } else {
                    line.len()
                });
                line.retain(|(own, _)| *own != key);
                line.splice(position..position, Some((key, value.clone())).filter(|_| !value.is_empty()));
            }
        }
    }

    fn slip(&mut self) {
        let (sockets, per_socket, threads) =
            (self.machine.sockets, self.machine.cores_per_socket, self.machine.threads_per_core);
        let (socket, gpus) = (self.machine.part(None, self.rng.u32(..sockets)), self.machine.gpus.len());
        let index = self.rng.usize(..self.lines.len().max(1));
        match self.rng.u8(..22) {
            0..=2 => {
                let (os, all) = (self.machine.cpus(&socket), IdSet::from(0..self.machine.cores()));
                let lists = [socket, os, all, self.machine.part(Some(2), 1), (0..2 * per_socket).into()]
                    .map(|cores| cores.to_string());
                let key = if self.rng.u8(..4) == 0 { "CPUs" } else { "Cores" };
                self.set(key, &[&lists[0], &lists[1], &lists[2], &lists[3], &lists[4], "", "0", "[0-3]", "3-0", "all"]);
            }
            3 | 4 => self.set("Type", &["", "a100", "A100", "t4", "a100_80gb"]),
            5 | 6 => self.set(
                "File",
                &["", "/dev/nvidia0", "/dev/nvidia[0-1]", "/dev/nvidia7", "/dev/nvidiactl", "/dev/nvidia*"],
            ),
            7 => self.set("Count", &["1", "2", "0", "1X", "1K"]),
            8 => self.set(
                "Flags",
                &["nvidia_gpu_env", "no_gpu_env", "no_gpu_env,amd_gpu_env", "CountOnly", "explicit", "nvidia_env"],
            ),
            9 => self.set("Links", &["-1", "-1,0", "0,-1,0,0", "0,0", "-1,0,0,0,0", "NV4"]),
            10 => self.set("NodeName", &["", "gpu01", "gpu02", "gpu[1-2]", "DEFAULT", "GPU01"]),
            11 => {
                let key = self.rng.choice(["Name", "Name", "Core", "AutoDetect", "MultipleFiles"]).unwrap();
                let values: &[&str] = match key {
                    "Name" => &["GPU", "gpus"],
                    "AutoDetect" => &["off"],
                    _ => &["/dev/nvidia0"],
                };
                self.set(key, values);
            }
            12 if !self.lines.is_empty() => _ = self.lines.remove(index),
            13 if !self.lines.is_empty() => self.lines.push(self.lines[index].clone()),
            14 | 15 => {
                let (model, count) =
                    (self.pick(&["", "", ":a100", ":A100", ":t4", ":v100"]), self.rng.usize(gpus - 1..=gpus + 1));
                self.declared.truncate(self.rng.usize(..2));
                self.declared.extend((self.rng.u8(..8) > 0).then(|| format!("gpu{model}:{count}")));
            }
            16 | 17 => {
                let name = self.pick(&["shard", "shard", "mps", "bandwidth"]);
                self.settings.push(if name == "mps" { "GresTypes=gpu,mps" } else { "GresTypes=gpu,shard,bandwidth" });
                self.declared.extend((self.rng.u8(..6) > 0).then(|| format!("{name}:8")));
                for _ in 0..self.rng.u8(..3) {
                    let file = self.pick(&["", "/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia[0-2]"]);
                    let pairs = [("Name", name.clone()), ("Count", self.pick(&["8", "4", "16"])), ("File", file)];
                    self.lines.push(pairs.into_iter().filter(|(_, value)| !value.is_empty()).collect());
                }
            }
            18 | 19 if self.has_nvml => {}
            18 | 19 => {
                let (cores, cpus) = (sockets * per_socket, sockets * per_socket * threads);
                let shapes = [
                    format!("CPUs={cpus}"),
                    format!("CPUs={cores}"),
                    format!("CPUs={}", cpus + 2),
                    format!("Sockets={sockets} CoresPerSocket={per_socket}"),
                    format!("Sockets={sockets} CoresPerSocket={} ThreadsPerCore={threads}", per_socket - 1),
                    format!("Sockets={sockets} CoresPerSocket={} ThreadsPerCore={threads}", per_socket + 1),
                    format!("Sockets={sockets} CoresPerSocket={} ThreadsPerCore=1", per_socket * threads),
                    format!("Sockets={} CoresPerSocket={} ThreadsPerCore={threads}", sockets * 2, per_socket / 2),
                    format!("Sockets=1 CoresPerSocket={cores} ThreadsPerCore={threads}"),
                    String::new(),
                ];
                self.shape = self.rng.choice(shapes).unwrap();
            }
            _ => {
                let settings = [
                    "SelectType=",
                    "SelectType=select/linear",
                    "SelectType=select/cons_res",
                    "GresTypes=",
                    "GresTypes=GPU",
                    "SlurmdParameters=numa_node_as_socket",
                    "SlurmdParameters=config_overrides",
                    "AccountingStorageType=",
                ];
                self.settings.push(self.rng.choice(settings).unwrap());
            }
        }
    }
}
