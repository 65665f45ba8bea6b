//! Pastes of `nvidia-smi topo -m` and of lscpu, and captures.

#![no_main]

use gresky::Sysroot;
use gresky::check::Topology;
use gresky::hardware::{Hardware, Paste};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let paste = Paste { name: "paste".into(), text: text.into() };
    let paste = Some(&paste);
    let pasted = [(paste, None), (None, paste), (paste, paste)].map(|(topo, lscpu)| Hardware::from_pastes(topo, lscpu));
    for hardware in pasted.into_iter().chain([Sysroot::from_capture(text).map(|node| node.hardware())]).flatten() {
        Topology::new(&hardware, "n1", Default::default());
    }
});
