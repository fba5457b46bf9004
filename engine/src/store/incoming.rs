//! Reads another folder's findings for `merge`, without writing there, and remembers which have come in.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde::Serialize;

use super::bundle::{Bundle, RECORD};
use super::examples::{EXAMPLES, ORIGINAL};
use super::findings::joined_ids;
use super::ledger::read_hits;
use super::task::PENDING;
use super::triage::Triage;
use super::users_files::users_files;
use super::{Store, files};

/// A line for each example, label and file that has come in: its digest, and the id that it got, or 0.
/// What can change, such as a folder's latest label, has a number for its version instead. A later line wins.
const ARRIVALS: &str = ".merged";

/// A finding or a pending hit of another folder.
pub struct Incoming {
    /// Those by which its folder knows it. A pending hit has none.
    pub ids: Vec<u64>,
    pub is_pending: bool,
    pub folder: PathBuf,
    /// The output folder that it is in, as far as it is in one.
    pub root: PathBuf,
    pub hits: u64,
}

impl Incoming {
    /// `source` is an output folder, a `bug_files`, or the folder of one example.
    pub fn all_in(source: &Path) -> Result<Vec<Self>> {
        ensure!(source.is_dir(), "the folder {} does not exist", source.display());
        let lone =
            |folder: PathBuf| Self { ids: Vec::new(), is_pending: false, root: source.to_owned(), folder, hits: 0 };
        if source.join(RECORD).exists() {
            return Ok(vec![lone(source.to_owned())]);
        }
        let store = Store::at(source);
        if !store.bug_files().is_dir() && !store.campaigns().is_dir() {
            let mut folders = files::entries(source)?;
            folders.retain(|folder| folder.join(RECORD).exists() && !folder.ends_with("0"));
            let id_of = |folder: &Path| folder.file_name()?.to_str()?.parse::<u64>().ok();
            folders.sort_by_key(|folder| id_of(folder));
            ensure!(
                !folders.is_empty() || Store::is_place_for_findings(source),
                "{} holds no findings",
                source.display()
            );
            folders.iter().try_for_each(|folder| files::check_format(&folder.join(RECORD)))?;
            return Ok(folders
                .into_iter()
                .map(|folder| Self {
                    ids: id_of(&folder).into_iter().chain(joined_ids(&folder)).collect(),
                    ..lone(folder)
                })
                .collect());
        }
        store.check_format()?;
        store.incoming()
    }

    /// The folders of its examples. The best one comes first.
    pub fn example_folders(&self) -> Result<Vec<PathBuf>> {
        let others = files::numbered(&self.folder.join(EXAMPLES))?.into_iter().map(|(_, folder)| folder);
        Ok(std::iter::once(self.folder.clone()).chain(others).collect())
    }

    /// An example, and the same as it was found. Its record names the adapter and the program where they now are.
    pub fn read_example(&self, folder: &Path) -> Result<(Bundle, Bundle)> {
        let mut bundle = Bundle::read_untouched(folder, Path::new(""))?;
        ensure!(!bundle.program().is_empty(), "{} holds no {}", folder.display(), bundle.pair()[1].0);
        let original = Bundle::read_untouched(folder, Path::new(ORIGINAL)).unwrap_or(bundle.clone());
        let record = &mut bundle.record;
        (record.adapter, record.program) = (record.adapter_near(&self.root), record.program_near(&self.root));
        Ok((bundle, original))
    }

    pub fn triage(&self) -> Result<Triage> {
        Triage::read(&self.folder)
    }

    /// Each with its path within the finding's folder.
    pub fn users_files(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        users_files(&self.folder)
    }
}

impl Store {
    fn incoming(&self) -> Result<Vec<Incoming>> {
        let (counts, mut all) = (self.hit_counts()?, Vec::new());
        for (id, folder) in files::numbered(&self.bug_files())? {
            let ids: Vec<u64> = [id].into_iter().chain(joined_ids(&folder)).collect();
            let hits = ids.iter().filter_map(|id| counts.get(id)).sum();
            all.push(Incoming { ids, is_pending: false, folder, root: self.root.clone(), hits });
        }
        for campaign in files::entries(&self.campaigns())?.into_iter().filter(|folder| folder.is_dir()) {
            let settled = read_hits(&campaign)?.settled;
            let pending =
                files::numbered(&campaign.join(PENDING))?.into_iter().filter(|(hit, _)| !settled.contains(hit));
            all.extend(pending.map(|(_, folder)| Incoming {
                ids: Vec::new(),
                is_pending: true,
                folder,
                root: self.root.clone(),
                hits: 0,
            }));
        }
        Ok(all)
    }

    /// The caller holds the lock on the findings.
    pub(crate) fn arrivals(&self) -> Result<Arrivals> {
        let path = self.bug_files().join(ARRIVALS);
        let text = files::read(&path)?.unwrap_or_default();
        let entries = text.lines().filter_map(|line| {
            let (digest, id) = line.to_str().ok()?.split_once(' ')?;
            Some((digest.to_owned(), id.trim().parse().ok()?))
        });
        Ok(Arrivals { ids: entries.collect(), path })
    }
}

/// What earlier merges have brought in. It does not come again, even if the user has deleted it since.
pub struct Arrivals {
    path: PathBuf,
    ids: HashMap<String, u64>,
}

impl Arrivals {
    /// It does not depend on where the example lies, on its format or on its line ends.
    pub fn digest_of(bundle: &Bundle) -> String {
        let (record, origin) = (&bundle.record, &bundle.record.origin);
        let programs = bundle.pair().map(|(_, text)| Vec::from_iter(text.to_str_lossy().lines().map(str::to_owned)));
        let parts = (&record.analyzer, &record.version, &record.options, &record.evidence.inputs, programs);
        let origin = (&origin.campaign, &origin.seed, &origin.random_seed, origin.iteration, &origin.found_at);
        Self::digest_of_parts((parts, origin))
    }

    /// For anything else that comes in, such as a label.
    pub fn digest_of_parts(parts: impl Serialize) -> String {
        blake3::hash(serde_json::json!(parts).to_string().as_bytes()).to_hex()[..32].to_owned()
    }

    pub fn id_of(&self, digest: &str) -> Option<u64> {
        self.ids.get(digest).copied()
    }

    pub fn has_another_version(&self, key: &str, version: &str) -> bool {
        self.id_of(key).is_some_and(|number| number != number_for(version))
    }

    pub fn set_version(&mut self, key: String, version: &str) -> Result<()> {
        let number = number_for(version);
        if self.id_of(&key) == Some(number) { Ok(()) } else { self.add(key, number) }
    }

    pub fn add(&mut self, digest: String, id: u64) -> Result<()> {
        let written = files::open_to_append(&self.path)?.write_all(format!("{digest} {id}\n").as_bytes());
        self.ids.insert(digest, id);
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

fn number_for(version: &str) -> u64 {
    let hash = blake3::hash(version.as_bytes());
    u64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}
