//! Finds the user's engine in their `Cargo.toml`, under whatever name they gave it.

use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use toml::de::{DeTable, DeValue};

use crate::tokens::identifier;

pub struct Dependency {
    /// `::name`
    pub path: TokenStream,
}

/// The message for a `kind` whose package is not a dependency. `added` is what follows `cargo add`.
pub fn missing(kind: &str, added: &str) -> String {
    format!("{kind:?} runs on your own version of it, which this package does not depend on; run `cargo add {added}`")
}

/// With no manifest to read, as under another build system, the package is taken to be there by its own name.
pub fn find(package: &str, span: Span) -> Option<Dependency> {
    let folder = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let read = |folder: &Path| std::fs::read_to_string(folder.join("Cargo.toml")).ok();
    let name = match folder.as_deref().and_then(|folder| Some((folder, read(folder)?))) {
        Some((folder, manifest)) => {
            let workspace = folder.ancestors().filter_map(read).find(|text| text.contains("[workspace"));
            declared(package, &manifest, &workspace.unwrap_or_default())?
        }
        None => package.into(),
    };
    let name = identifier(&name.replace('-', "_"), span);
    Some(Dependency { path: quote!(::#name) })
}

fn get<'a, 'i>(value: &'a DeValue<'i>, key: &str) -> Option<&'a DeValue<'i>> {
    Some(value.get(key)?.get_ref())
}

fn entries<'a, 'i>(table: Option<&'a DeValue<'i>>) -> impl Iterator<Item = (&'a str, &'a DeValue<'i>)> {
    table.and_then(DeValue::as_table).into_iter().flatten().map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

/// The name that `manifest` gives `package`.
fn declared(package: &str, manifest: &str, workspace: &str) -> Option<String> {
    let parse = |text| DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    let (manifest, workspace) = (parse(manifest), parse(workspace));
    let shared = get(&workspace, "workspace").and_then(|workspace| get(workspace, "dependencies"));
    let scopes = [&manifest].into_iter().chain(entries(get(&manifest, "target")).map(|(_, scope)| scope));
    let lists = scopes.flat_map(|scope| ["dependencies", "dev-dependencies"].map(|list| get(scope, list)));
    let (name, _) = lists.flat_map(entries).find(|&(name, entry)| {
        let inherited = get(entry, "workspace").and(shared).and_then(|shared| get(shared, name));
        let renamed = [Some(entry), inherited].into_iter().find_map(|entry| get(entry?, "package")?.as_str());
        renamed.unwrap_or(name) == package
    })?;
    Some(name.into())
}

#[test]
fn finds_renamed_inherited_and_conditional_dependencies() {
    let manifest = r#"
        [dependencies]
        arrow = { package = "arrow2", version = "0.18" }
        frames = { workspace = true }
        [target.'cfg(unix)'.dev-dependencies]
        datafusion = "56"
    "#;
    let workspace = r#"workspace.dependencies.frames = { package = "polars" }"#;
    let find = |package| declared(package, manifest, workspace);
    assert_eq!(find("polars"), Some("frames".into()));
    assert_eq!(find("datafusion"), Some("datafusion".into()));
    assert_eq!(find("arrow"), None);
}
