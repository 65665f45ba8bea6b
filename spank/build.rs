//! Binds the installed spank.h, which gives the release that the plugin is for. `SLURM_INCLUDE` names another folder.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A path that never exists has this run at every build. Packages keep their files' old times, so Cargo would not
    // notice a Slurm upgrade.
    println!("cargo::rerun-if-changed=every-build");
    let folder = std::env::var("SLURM_INCLUDE").ok().filter(|folder| !folder.is_empty());
    // The compiler would fall back on the system's header, which may be of another release.
    if let Some(folder) = folder.as_ref().filter(|folder| !std::path::Path::new(folder).join("slurm/spank.h").exists())
    {
        return Err(format!("SLURM_INCLUDE: {folder} has no slurm/spank.h").into());
    }
    bindgen::Builder::default()
        .header_contents("plugin.h", "#include <stdint.h>\n#include <slurm/spank.h>")
        .clang_args(folder.map(|folder| format!("-I{folder}")))
        .allowlist_item("SLURM_VERSION_NUMBER|slurm_info|slurm_error|spank_get_item|spank_getenv|spank_t")
        .generate()?
        .write_to_file(std::path::Path::new(&std::env::var("OUT_DIR")?).join("spank.rs"))?;
    Ok(())
}
