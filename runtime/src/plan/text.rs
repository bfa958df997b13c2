//! A plan as text: one line for each step that the user wrote.

use std::fmt;

use hashbrown::HashMap;

use super::Plan;
use crate::columns::print;

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Line<'a> {
            last: &'a Plan,
            inputs: Vec<usize>,
        }
        // One written step may be several nodes, which share its site.
        let mut lines: Vec<Line<'_>> = Vec::new();
        let mut line_of: HashMap<usize, usize> = HashMap::new();
        for node in self.nodes() {
            let feeding = node.inputs.iter().map(|input| line_of[&input.id()]);
            let (own, inputs): (Vec<_>, Vec<_>) =
                feeding.partition(|&line| std::ptr::eq(lines[line].last.site, node.site));
            let index = own.first().copied().unwrap_or_else(|| {
                lines.push(Line { last: node, inputs: Vec::new() });
                lines.len() - 1
            });
            lines[index].last = node;
            lines[index].inputs.extend(inputs);
            for &merged in own.iter().skip(1).filter(|&&merged| merged != index) {
                let inputs = std::mem::take(&mut lines[merged].inputs);
                lines[index].inputs.extend(inputs);
            }
            line_of.insert(node.id(), index);
        }
        let mut numbers: HashMap<usize, usize> = HashMap::new();
        let mut rows = Vec::new();
        for node in self.nodes() {
            let line = &lines[line_of[&node.id()]];
            let is_merged = line.inputs.is_empty() && !node.inputs.is_empty();
            if line.last.id() == node.id() && !is_merged {
                numbers.insert(line_of[&node.id()], rows.len() + 1);
                let inputs: Vec<_> =
                    line.inputs.iter().filter_map(|input| Some(format!("#{}", numbers.get(input)?))).collect();
                let columns = node.fields.iter().filter(|field| !field.is_hidden());
                let columns: Vec<_> = columns.map(|field| format!("{}: {}", field.name, field.ty)).collect();
                let step =
                    format!("#{} = {} {}", rows.len() + 1, inputs.join(", "), node.site.text).replace("=  ", "= ");
                rows.push((step, node.site.to_string(), columns.join(", ")));
            }
        }
        let widest =
            |part: fn(&(String, String, String)) -> &String| rows.iter().map(|row| print::width(part(row))).max();
        let (steps, sites) = (widest(|row| &row.0).unwrap_or(0), widest(|row| &row.1).unwrap_or(0));
        rows.iter().try_for_each(|(step, site, columns)| writeln!(f, "{step:steps$}  {site:sites$}  {columns}"))
    }
}
