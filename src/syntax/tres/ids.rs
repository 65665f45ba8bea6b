//! The numbers by which Slurm's database names each TRES.

use std::collections::HashMap;
use std::str::FromStr;

use crate::Error;
use crate::syntax::text::is_same_title;

/// Ids 1 to 8 are the same at every site.
pub(super) const FIXED: [&str; 8] = ["cpu", "mem", "energy", "node", "billing", "fs/disk", "vmem", "pages"];

/// A site's TRES ids.
#[derive(Clone, Debug, Default)]
pub struct TresIds(HashMap<u64, String>);

pub(super) fn name(site: Option<&TresIds>, id: u64) -> Option<&[u8]> {
    let fixed = FIXED.iter().zip(1..).find(|(_, fixed)| *fixed == id).map(|(name, _)| *name);
    fixed.or_else(|| Some(site?.0.get(&id)?)).map(str::as_bytes)
}

/// Reads the output of `sacctmgr show tres`, with or without `-P`, or a list such as `1001=gres/gpu,1002=gres/shard`.
impl FromStr for TresIds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut ids, mut header) = (HashMap::new(), None);
        for line in text.lines() {
            let cells: Vec<_> = line.split(['|', ',', ';', '\t']).map(|cell| cell.trim().trim_matches('"')).collect();
            let words: Vec<_> = cells.iter().flat_map(|cell| cell.split_whitespace()).collect();
            let listed = words.iter().filter_map(|word| word.split_once('=')).map(|(id, name)| (id, name.to_owned()));
            let place = |title: &str| cells.iter().position(|cell| is_same_title(cell.as_bytes(), title.as_bytes()));
            header = header.or_else(|| Some([place("Type")?, place("Name")?, place("ID")?]));
            let row = match (header.map(|places| places.map(|place| cells.get(place))), &words[..]) {
                (Some([Some(family), Some(name), Some(id)]), _) | (None, [family, name, id]) => {
                    (!name.is_empty() && !line.contains('=')).then(|| (*id, format!("{family}/{name}")))
                }
                _ => None,
            };
            for (id, name) in listed.chain(row) {
                let Ok(id) = id.parse() else { continue };
                if name.ends_with('+') {
                    return Err(Error::Parse(format!(
                        "the TRES name {name:?} is cut short; use sacctmgr -P show tres"
                    )));
                }
                ids.insert(id, name);
            }
        }
        if ids.is_empty() {
            return Err(Error::Parse("no TRES ids found; give the output of sacctmgr -P show tres".into()));
        }
        Ok(Self(ids))
    }
}
