//! Writes the C header into `OUT_DIR`. A test holds the committed one against it, and `make header` copies it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/ffi");
    let mut config = cbindgen::Config::from_file("src/ffi/cbindgen.toml")?;
    config.after_includes = Some(format!("\n#define GRESKY_VERSION \"{}\"", env!("CARGO_PKG_VERSION")));
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?;
    bindings.write_to_file(std::path::Path::new(&std::env::var("OUT_DIR")?).join("gresky.h"));
    link_the_unwinder_in();
    Ok(())
}

/// Loading libgcc_s is a tenth of the program's start-up.
fn link_the_unwinder_in() {
    let is_native =
        std::env::var_os("RUSTC_LINKER").is_none() && std::env::var_os("HOST") == std::env::var_os("TARGET");
    let asked = std::process::Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    let path = asked.map_or(String::new(), |answer| String::from_utf8_lossy(&answer.stdout).trim().to_owned());
    if is_native && path.starts_with('/') {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{path},--no-whole-archive");
    }
}
