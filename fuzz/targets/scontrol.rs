//! Saved output of scontrol and squeue, through the free count and `why`.

#![no_main]

use gresky::cluster::{Atlas, Client, Demand, Request, State};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let jobs = Client::saved_jobs(text).unwrap_or_default();
    let Ok(state) = State::saved(text, "paste", 1_796_133_600) else { return };
    let Ok(atlas) = Atlas::new(&state, &[]) else { return };
    let _ = (atlas.pool(&Demand::default(), &jobs), atlas.offers(&Demand::default()));
    let _ = Request::find(text, None).and_then(|request| atlas.why(&request, &jobs, Some(text)));
});
