//! Measures pipeline-test beside its peers and prints Markdown. README.md gives the method.

mod project;
mod report;
mod sections;
mod source;
mod subject;

use anyhow::{Result, ensure};

use crate::project::Project;
use crate::sections::SECTIONS;
use crate::subject::SUBJECTS;

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    let section_names: Vec<_> = SECTIONS.iter().map(|section| section.name).collect();
    let subject_names: Vec<_> = SUBJECTS.iter().map(|subject| subject.name).collect();
    for name in &names {
        ensure!(
            section_names.contains(&name.as_str()) || subject_names.contains(&name.as_str()),
            "{name:?} is neither a section ({}) nor a subject ({})",
            section_names.join(", "),
            subject_names.join(", "),
        );
    }

    let subjects = named_or_all(SUBJECTS, &names, |subject| subject.name);
    let projects = subjects.into_iter().map(Project::copy_of).collect::<Result<Vec<_>>>()?;
    println!("{}", report::setting(&projects)?);
    for section in named_or_all(SECTIONS, &names, |section| section.name) {
        eprintln!("measuring `{}`", section.name);
        let table = (section.measure)(&projects)?;
        println!("\n## {}\n\n{}", section.title, table.trim_end());
    }
    Ok(())
}

/// The items that `names` mentions, or all of them if it mentions none.
fn named_or_all<'a, T>(items: &'a [T], names: &[String], name_of: fn(&T) -> &str) -> Vec<&'a T> {
    let named: Vec<_> = items.iter().filter(|item| names.iter().any(|name| name == name_of(item))).collect();
    if named.is_empty() { items.iter().collect() } else { named }
}
