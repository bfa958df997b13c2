//! Neither blocks nor parts change a table or an error.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn notes() -> Reading {
    csv(&[field::<String>("note"), field::<f64>("n")])
}

#[test]
fn quoted_lines_that_look_like_rows_stay_in_their_cell() {
    let rows = "\"é\nfake,1\n\"\"\",1.250\r\nplain,2\n".repeat(20_000);
    let file = format!("note,n\n{rows}last,0,5\n").replace("0,5", "\"0,5\"");
    let Reading { fields, options } = notes();
    assert_eq!(files::read(&Origin::Memory(file.clone().into()), &fields, &[0], &options, 3).unwrap().len(), 3);
    let expected = r#""é\nfake,1\n\"", 1250.0 | "plain", 2.0 | "#.repeat(20_000) + r#""last", 0.5"#;
    assert!(notes().show(&notes().in_parts(file.as_bytes(), 3).unwrap()) == expected);
    let error = notes().in_parts(format!("{file}\"a\nb\",x\n").as_bytes(), 3).unwrap_err();
    assert!(error.contains("line 80004, column `n`: `x`"), "{error}");
}

#[test]
fn a_header_may_be_longer_than_a_block() {
    let file = format!("\"{}\",note,n\n,a,1\n", "x".repeat(300_000));
    assert_eq!(notes().show(&notes().in_parts(file.as_bytes(), 2).unwrap()), r#""a", 1.0"#);
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_csv_has_one_outcome(rows in soup(&[
        "a,1\n", "é,1.200\n", "b,\"2,5\"\r\n", "c,2.5\n", "\"\n\",3\n", "\"x,1\ny\"\"\",4\n", "d\"e,5\n", "\"", ",", "\n", " ",
    ])) {
        if let Err(error) = notes().outcome(format!("note,n\n{rows}").as_bytes()) {
            prop_assert!(error.contains(", line "), "{error}");
        }
    }

    #[test]
    fn any_json_has_one_outcome(rows in soup(&[
        "{\"note\":\"a\",\"n\":1}\n", "{\"note\":\"}\",\n\"n\":\"1,200\"}\n", "{\"n\":\"2,5\",\"note\":\"\\\\\"}\n", "{\"x\":\n", "}\n", "\n", "[", "\"",
    ])) {
        let file = format!("{{\"note\":\"a\",\"n\":1}}\n{rows}");
        if let Err(error) = reading(Format::JsonLines, &notes().fields).outcome(file.as_bytes()) {
            prop_assert!(error.contains(", line "), "{error}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_is_read_past_what_is_kept_of_it() {
    let piped = |first: &str, last: &str| {
        let file = format!("note,n\n{first}{}{last}", format!("{},1\n", "x".repeat(1000)).repeat(5000));
        let (reader, mut writer) = std::io::pipe().unwrap();
        // A reader that has met an error hangs up.
        std::thread::spawn(move || writer.write_all(file.as_bytes()).ok());
        let origin = Origin::Path(format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&reader)).into());
        let Reading { fields, options } = notes();
        let batches = files::read(&origin, &fields, &[1], &options, 4).unwrap().into_iter().flatten();
        batches.map(|batch| Ok(batch?.rows)).sum::<Result<usize, crate::columns::Unfit>>().map_err(|unfit| unfit.0)
    };
    assert_eq!(piped("a,1.200\n", "b,2.5\n"), Ok(5002));
    let error = piped("a,1.200\n", "b,\"2,5\"\n").unwrap_err();
    assert!(error.contains("line 5003, column `n`: `2,5` has a decimal comma, but earlier cells"), "{error}");
}
