jobs::main!(report(30));
