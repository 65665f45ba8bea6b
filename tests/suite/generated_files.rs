//! Committed files that the code writes. `make header` rewrites them.

use crate::support::{project, read, write};

fn assert_current(path: &str, text: &str) {
    if std::env::var_os("GRESKY_REWRITE").is_some() {
        write(project(path), text);
    }
    assert!(read(project(path)) == text, "{path} is stale; run `make header`");
}

#[test]
fn the_header_is_current() {
    assert_current("include/gresky.h", include_str!(concat!(env!("OUT_DIR"), "/gresky.h")));
}

#[test]
fn the_rules_page_is_current() {
    assert_current("docs/rules.md", &gresky::check::manual());
}
