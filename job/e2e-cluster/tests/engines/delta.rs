use crate::support::{Cluster, Folder};

#[test]
fn executors_read_and_replace_delta_tables() {
    let folder = Folder::new("sorted").with("one.csv", "id,shop,units,note\n1,1,1,replaced\n");
    let cluster = Cluster::of_two(&folder);
    let embedded = folder.run("run --sales sales.csv");
    for (table, engine) in [("local", "--engine datafusion".into()), ("remote", cluster.option())] {
        folder.run(&format!("run --sales one.csv -o delta://{table} {engine}"));
        folder.run(&format!("run --sales sales.csv -o delta://{table} {engine}"));
        assert_eq!(folder.run(&format!("run --sales delta://{table}")), embedded);
        assert_eq!(folder.run(&format!("run --sales delta://{table} {engine}")), embedded);
    }
}
