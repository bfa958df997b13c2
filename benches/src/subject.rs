//! The crates that are measured.

/// The subject that the others are compared with.
pub const OURS: &str = "pipeline-test";

/// A stand-alone user crate that tests the pivot pipeline with one library.
pub struct Subject {
    /// The library's package name, and the crate's folder in `subjects/`.
    pub name: &'static str,
    /// The library's name in tables.
    pub title: &'static str,
    /// The lock file that it is built with, relative to `benches/`.
    pub lock_file: &'static str,
    /// Changes one expected cell in `src/tests.rs`.
    pub wrong_cell: Mistake,
    /// Makes the property in `src/property.rs` false, if the subject has one.
    pub wrong_property: Option<Mistake>,
}

/// An edit that must make a test fail.
pub struct Mistake {
    pub right: &'static str,
    pub wrong: &'static str,
}

pub const SUBJECTS: &[Subject] = &[
    Subject {
        name: OURS,
        title: OURS,
        lock_file: "../Cargo.lock",
        wrong_cell: Mistake { right: r#"("firefox", 2,"#, wrong: r#"("firefox", 3,"# },
        wrong_property: Some(Mistake { right: "us + other", wrong: "us - other" }),
    },
    Subject {
        name: "polars",
        title: "Polars",
        lock_file: "subjects/polars/Cargo.lock",
        wrong_cell: Mistake { right: "[1_i64, 2, 1]", wrong: "[1_i64, 3, 1]" },
        wrong_property: Some(Mistake { right: r#"col("us") + "#, wrong: r#"col("us") - "# }),
    },
    Subject {
        name: "datafusion",
        title: "DataFusion",
        lock_file: "subjects/datafusion/Cargo.lock",
        wrong_cell: Mistake { right: "| firefox | 2 ", wrong: "| firefox | 3 " },
        wrong_property: None,
    },
];
