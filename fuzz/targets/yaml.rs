//! gresky.yaml, and config.yaml with a form feed and the text of each file that it names.

#![no_main]

use gresky::alert::{Config, KINDS, Request};
use gresky::report::Billing;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (config, other) = text.split_once('\x0c').unwrap_or((text, ""));
    let _ = Billing::parse(config, "gresky.yaml");
    let request = Request { kinds: KINDS, is_history: false, has_letters: true, mails_report: true };
    let files = |path: &std::path::Path| Ok(if path.as_os_str() == "config" { config } else { other }.to_owned());
    let _ = Config::read("config".as_ref(), &files, request);
});
