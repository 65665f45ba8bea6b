//! Writes the C header into `OUT_DIR`. A test holds the committed one against it, and `make header` copies it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    let mut config = cbindgen::Config::from_file("src/ffi/cbindgen.toml")?;
    config.after_includes = Some(format!("\n#define GRESKY_VERSION \"{}\"", env!("CARGO_PKG_VERSION")));
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?;
    bindings.write_to_file(std::path::Path::new(&std::env::var("OUT_DIR")?).join("gresky.h"));
    Ok(())
}
