//! The columns of files that a `..` pipeline passes through.

use std::sync::Arc;

use super::source::Input;
use super::{about, partition, shown};
use crate::columns::{Field, Kind, Type, Unfit};
use crate::files::{self, Format, Options};

const ADVICE: &str = "declare the columns in the pipeline, or leave the others out with `--only-declared`";

/// Every column that `inputs` have, as `declared` if it is. All must have the same, or some would be lost.
pub fn fields(inputs: &[Arc<Input>], declared: &[Field], options: &Options) -> Result<Vec<Field>, Unfit> {
    let Some((first, others)) = inputs.split_first() else { return Ok(declared.to_vec()) };
    let mut fields = of_input(first, declared, options)?;
    for other in others {
        let own = of_input(other, declared, options)?;
        let lacks = |fields: &[Field], field: &Field| !fields.iter().any(|known| known.name == field.name);
        let odd = own.iter().find(|field| lacks(&fields, field)).or(fields.iter().find(|field| lacks(&own, field)));
        if let Some(Field { name, .. }) = odd {
            let problem = format!("only one of this and {} has a column `{name}`", shown(&first.path));
            return Err(about(&other.path, format!("{problem}, which `..` would pass through; {ADVICE}")));
        }
        for field in &mut fields {
            field.ty.nullable |= own.iter().any(|same| same.name == field.name && same.ty.nullable);
        }
    }
    Ok(fields)
}

fn of_input(input: &Input, declared: &[Field], options: &Options) -> Result<Vec<Field>, Unfit> {
    let mut partitions: Vec<Field> = Vec::new();
    for (key, _) in partition::pairs(&input.path)? {
        let known = declared.iter().find(|field| partition::names(&key, field)).cloned();
        partitions.retain(|earlier| !partition::names(&key, earlier));
        partitions.push(known.unwrap_or_else(|| Field::undeclared(&key, Type::required(Kind::String).optional())));
    }
    let mut fields: Vec<_> = declared.iter().filter(|field| !partitions.contains(field)).cloned().collect();
    // A file with no header must have exactly the declared columns.
    if options.header || !matches!(input.format(options), Some(Format::Csv | Format::Tsv)) {
        input.keep()?;
        let (origin, options) = input.open(options)?;
        let found = files::columns(&origin, &fields, &options).map_err(|unfit| input.blame(unfit))?;
        let problem = format!("JSON does not list its columns, so `..` cannot pass them through; {ADVICE}");
        fields = found.ok_or_else(|| about(&input.path, problem))?;
        fields.retain(|field| !partitions.iter().any(|known| partition::names(field.outside_name(), known)));
    }
    Ok([fields, partitions].concat())
}
