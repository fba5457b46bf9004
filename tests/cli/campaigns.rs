//! What a run does with its seeds, its budget and its configuration, and what it writes.

use std::collections::BTreeMap;

use crate::support::{CAST_SEED, Folder, PLAIN_SEED};

const ORIGINAL_HEADER: &str = "directory,file,Seed,pool size,prev id,transformation type,id,#failing assertions,#assertions,\
    #assumptions,analyzer time,elapsed time,transformation chain,transformation accept,PASS/FAIL";

/// Each file's rows, without what depends on the clock or on the path.
fn iterations(folder: &Folder) -> BTreeMap<String, Vec<BTreeMap<String, String>>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for mut row in folder.rows() {
        let file = row.remove("file").unwrap();
        files
            .entry(file)
            .or_default()
            .push(row.into_iter().filter(|(column, _)| !column.contains("time") && column != "directory").collect());
    }
    std::fs::remove_file(folder.path("out.csv")).unwrap();
    files
}

#[test]
fn the_same_random_seed_and_budget_give_the_same_iterations_with_any_number_of_workers() {
    let folder = Folder::new();
    folder.write("seeds/a.c", PLAIN_SEED);
    folder.write("seeds/b.c", CAST_SEED);
    let run = |line: &str| {
        folder.sherlock(&format!("-t cbmc -1 -b 24 -w 60 {line}")).exits(0);
        iterations(&folder)
    };
    let alone = run("-s 5 -j 1 seeds");
    assert_eq!(alone.values().map(Vec::len).collect::<Vec<_>>(), [24, 24]);
    assert_eq!(alone, run("-s 5 -j 5 seeds"));
    assert_eq!(alone["b.c"], run("-s 5 -j 2 seeds/b.c")["b.c"], "the other seed made a difference");
    let chains = |rows: &[BTreeMap<String, String>]| {
        rows.iter().map(|row| row["transformation chain"].clone()).collect::<Vec<_>>()
    };
    assert_ne!(chains(&alone["a.c"]), chains(&run("-s 6 seeds/a.c")["a.c"]));
}

#[test]
fn a_seed_as_people_save_it_gives_the_same_iterations() {
    let folder = Folder::new();
    folder.write("seeds/clean.c", PLAIN_SEED);
    folder.write("seeds/-a 'b', c.i", format!("\u{feff}{}", PLAIN_SEED.replace('\n', "\r\n")));
    folder.sherlock("-t cbmc -1 -b 6 -s 1 -w 60 seeds").exits(0);
    let files = iterations(&folder);
    assert_eq!(files["clean.c"], files["'-a 'b', c.i"]);
}

#[test]
fn every_variant_of_an_awkward_seed_compiles() {
    let folder = Folder::new();
    folder.write("limit.h", "#define LIMIT 3\ntypedef unsigned count_t;\n");
    let body = "struct s{int a:3;int*p;}g;int main(){count_t n=0;int k=__VERIFIER_nondet_int();g.p=&k;again:switch(k&3){case 0:case 1:n++;break;\
                default:if(n)if(k)n--;else n=2;}for(int n=0;n<LIMIT;n++);do k/=2;while(k>9999999&&n>7);if(n>50)goto again;return g.a;}";
    folder.write("seed.c", [b"#include \"limit.h\"\n/* caf\xe9 */", body.as_bytes()].concat());
    folder.sherlock("-t cbmc -o '--unwind 4' -s 1 -b 40 -w 60 seed.c").exits(0);
    assert!(folder.rows().iter().all(|row| row["PASS/FAIL"] == "PASS"));
    let status = &folder.sherlock("whatsup --json").json()["campaigns"][0];
    assert!(status["sites_asked"].as_u64().unwrap() > 18, "{status}");
}

#[test]
fn out_csv_starts_with_the_originals_columns_and_a_file_of_the_original_is_added_to() {
    let folder = Folder::with_seed(PLAIN_SEED);
    folder.sherlock("-t cbmc -s 9 -b 2 --out new seed.c").exits(0);
    assert!(folder.read("new/out.csv").starts_with(&format!("{ORIGINAL_HEADER},")));
    assert!(folder.read("new/out.csv").contains("\n.,seed.c,9,0,0,init,1,3,6,0,"));

    folder.write("out.csv", ORIGINAL_HEADER);
    folder.sherlock("-t cbmc -b 2 seed.c").exits(0);
    assert_eq!(folder.rows().iter().map(|row| row.len()).collect::<Vec<_>>(), [15, 15]);
}

#[test]
fn the_file_runs_several_campaigns_at_once_and_flags_override_it() {
    let folder = Folder::new();
    folder.write("project/seed.c", PLAIN_SEED);
    let campaign = |lines: &str| format!("[[campaign]]\n{lines}\nseeds = 'seed.c'\nbudget = 5\ntimeout = 60\n");
    let campaigns = [
        "analyzer = 'cbmc'\nstrategy = 'mt'",
        "analyzer = 'cbmc'\nname = 'old'\nbin = 'cbmc-5.12'",
        "analyzer = 'eva'\nbin = 'absent'\noptional = true",
    ];
    folder.write("project/sherlock.toml", campaigns.map(campaign).concat());
    folder.sherlock("--config project/sherlock.toml -b 4").exits(0).says("leaving out eva");

    let status = folder.sherlock("whatsup --json").exits(0).json();
    let [new, old] = &status["campaigns"].as_array().unwrap()[..] else { panic!("{status}") };
    assert_eq!((&new["name"], &old["name"], &old["version"]), (&"cbmc".into(), &"old".into(), &"5.12".into()));
    for campaign in [new, old] {
        let counts = ["execs", "bugs", "seeds_visited", "seeds_total", "sites_asked", "sites_total"]
            .map(|key| campaign[key].as_u64().unwrap());
        assert_eq!(
            (counts, &campaign["state"], &campaign["analyzer"]),
            ([4, 0, 1, 1, 6, 6], &"finished".into(), &"cbmc".into())
        );
        assert!(["verdicts", "analyzer_cpu_s", "other_cpu_s"].iter().all(|key| campaign[key].as_f64().unwrap() > 0.0));
    }
    folder.sherlock("whatsup").exits(0).says("old").says("finished");

    folder.sherlock("--config project/sherlock.toml -t old --out only").exits(0);
    assert_eq!(folder.read("only/out.csv").lines().count(), 1 + 5);
}

#[test]
fn every_built_in_seed_is_usable_and_witnessed() {
    let seeds = Folder::new().sherlock("seeds --json").exits(0).json();
    let seeds = seeds.as_array().unwrap();
    assert!(seeds.len() >= 60);
    assert!(seeds.iter().all(|seed| seed["usable"] == true && seed["witnessed"] == true), "{seeds:?}");
}
