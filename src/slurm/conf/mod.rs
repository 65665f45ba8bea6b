//! slurm.conf, gres.conf and cgroup.conf as Slurm reads them, each value with its file and line.

mod declared;
mod files;
mod gres_conf;
mod keys;
mod nodes;
mod problems;
mod settings;

pub use declared::Declared;
pub use files::{BadInclude, Files, IncludeFault, included_path};
pub use gres_conf::{GresConf, GresLine, GresPairs};
pub use keys::Scope;
pub use nodes::{NodeLine, Shape};
pub use problems::{Problem, Problems};
pub use settings::Settings;

/// What the files say. It does not depend on the release: [`Problems`] has what only some releases take.
pub struct Config<'a> {
    pub files: &'a Files,
    pub slurm: Settings<'a>,
    pub nodes: Vec<NodeLine<'a>>,
    pub gres: GresConf<'a>,
    pub cgroup: Settings<'a>,
    pub problems: Problems<'a>,
}

impl<'a> Config<'a> {
    pub fn parse(files: &'a Files) -> Self {
        let mut problems = Problems::default();
        let mut nodes = nodes::NodeReader::default();
        let (mut slurm, mut cgroup) = (Settings::default(), Settings::default());
        for line in &files.slurm.lines {
            if !nodes.read(line, &mut problems) {
                slurm.read(line, Scope::SlurmConf, &mut problems);
            }
        }
        for line in &files.cgroup.lines {
            cgroup.read(line, Scope::CgroupConf, &mut problems);
        }
        let gres = GresConf::read(&files.gres.lines, &mut problems);
        Self { files, slurm, nodes: nodes.finish(), gres, cgroup, problems }
    }

    pub fn bad_includes(&self) -> impl Iterator<Item = &'a BadInclude> + use<'a> {
        [&self.files.slurm, &self.files.gres, &self.files.cgroup].into_iter().flat_map(|file| &file.bad_includes)
    }
}
