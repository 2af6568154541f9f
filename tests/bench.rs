//! Drives the release binary over stdio and prints a Markdown table.
//!
//!     cargo bench --bench stdio -- [--peer PATH_OF_BOOKMARK_MCP] [LINKS...]
//!     cargo bench --bench stdio -- shapes|years|repair|everyday
//!
//! Each figure is the median of several runs, from writing the request to reading its reply.

mod world;

mod bench {
    pub mod everyday;
    pub mod measure;
    pub mod shapes;
    pub mod table;
    pub mod years;
}

use std::path::PathBuf;

use bench::measure;
use bench::table::{median, rounded};

fn main() {
    let mut arguments = std::env::args().skip(1);
    let (mut sizes, mut peer, mut is_bench) = (Vec::new(), None, false);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => is_bench = true,
            "shapes" => return print_shapes(),
            "everyday" => return bench::everyday::print(),
            "years" => return bench::years::print(),
            "repair" => return bench::years::print_repair(),
            "--peer" => {
                peer = arguments
                    .next()
                    .map(|path| PathBuf::from(path).canonicalize().expect("the peer exists"))
            }
            size => sizes.extend(size.parse::<usize>()),
        }
    }
    // `cargo test --all-targets` runs this too, without the flag.
    if !is_bench {
        return;
    }
    if sizes.is_empty() {
        sizes = vec![3_000, 30_000, 100_000];
    }
    let columns: Vec<_> = sizes.iter().map(|links| measure::ours(*links)).collect();
    // The targets are set at 100,000 links.
    let compared = sizes.iter().position(|links| *links == 100_000).unwrap_or(sizes.len() - 1);
    let reference = &columns[compared];
    let peer = peer.map(|path| measure::peer(&path, sizes[compared])).unwrap_or_default();

    let heads: String = sizes.iter().map(|links| format!(" {links} links |")).collect();
    println!("| ms |{heads} In yardsticks | Target | The peer |");
    println!("|---|{}---|--:|", "--:|".repeat(sizes.len() + 1));
    for (number, row) in reference.iter().enumerate() {
        let cells: String =
            columns.iter().map(|column| format!(" {} |", rounded(column[number].value))).collect();
        let theirs = peer.iter().find(|(name, _)| *name == row.name);
        let theirs =
            theirs.map(|(_, ms)| format!("{}, {}×", rounded(*ms), rounded(ms / row.value)));
        println!(
            "| {} |{cells} {} | {} |",
            row.name,
            row.against_target(),
            theirs.unwrap_or_default()
        );
    }
}

fn print_shapes() {
    println!("| ms | size | at a tenth | at that size | growth |\n|---|--:|--:|--:|--:|");
    for (name, size, measure) in bench::shapes::ALL {
        let [small, large] = [size / 10, size].map(|size| median(5, |_| measure(size)));
        println!(
            "| {name} | {size} | {} | {} | {:.1} |",
            rounded(small),
            rounded(large),
            large / small
        );
    }
}
