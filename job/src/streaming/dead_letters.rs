//! Messages that do not decode, as a stream of rows.

use pipeline_test::__private::Store;
use pipeline_test::job::{Batch, Builder, Field, Kind, Plan, Rounding, Site, Type, partitioned_source};

use crate::kafka::Message;

pub fn source() -> Plan {
    static SITE: Site = Site { file: file!(), line: line!(), text: "dead letters", rows: &[] };
    let field = |name, kind| Field::new(name, Type::required(kind));
    let message = Field::new("message", Type::required(Kind::Bytes).optional());
    let place = [field("topic", Kind::String), field("partition", Kind::I32), field("offset", Kind::I64)];
    partitioned_source(&SITE, &[&place[..], &[message, field("reason", Kind::String)]].concat()).plan
}

pub fn row(source: &Plan, topic: &str, partition: usize, message: &Message, reason: &str) -> Batch {
    let mut columns: Vec<_> = source.fields.iter().map(|field| Builder::new(&field.ty, 1, Rounding::Exact)).collect();
    let stored = [
        topic.store(&mut columns[0]),
        (partition as i32).store(&mut columns[1]),
        message.offset.store(&mut columns[2]),
        message.value.as_deref().store(&mut columns[3]),
        reason.store(&mut columns[4]),
    ];
    stored.into_iter().for_each(|stored| stored.expect("each column holds any value of its type"));
    Batch { columns: columns.into_iter().map(Builder::finish).collect(), rows: 1 }
}
