//! The bytes of a checkpoint: a signature, a version, named sections, and a CRC-32 of all that.
//!
//! A section is the length of its name, the name, the length of its bytes, and the bytes. Lengths are u64, and all numbers
//! are little-endian. Every version has the same signature, and its version and checksum in the same places.

use std::collections::BTreeMap;
use std::io::{Read, Write};

pub(super) const VERSION: u32 = 2;
/// A transfer that changes line ends spoils it at once, as with a PNG.
const SIGNATURE: &[u8; 12] = b"\x89Crumple\r\n\x1a\n";
/// Twice the largest state.
const MOST_BYTES: u64 = 8 << 30;

pub(super) type Sections<'a> = BTreeMap<&'a str, &'a [u8]>;

/// Why a file is of no use.
pub(super) enum Flaw {
    Unreadable(std::io::Error),
    Foreign,
    Damaged(&'static str),
    Newer(u32),
}

pub(super) fn write(file: &mut impl Write, sections: &Sections) -> std::io::Result<()> {
    let mut checksum = crc32fast::Hasher::new();
    let mut put = |bytes: &[u8]| {
        checksum.update(bytes);
        file.write_all(bytes)
    };
    put(SIGNATURE)?;
    put(&VERSION.to_le_bytes())?;
    for part in sections.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
        put(&(part.len() as u64).to_le_bytes())?;
        put(part)?;
    }
    file.write_all(&checksum.finalize().to_le_bytes())
}

/// Gives the file, read as far as the end of its signature.
pub(super) fn open(path: &std::path::Path) -> Result<std::fs::File, Flaw> {
    let mut file = std::fs::File::open(path).map_err(Flaw::Unreadable)?;
    let (mut bytes, length) = (Vec::new(), file.metadata().map_or(0, |facts| facts.len()));
    (&mut file).take(SIGNATURE.len() as u64).read_to_end(&mut bytes).map_err(Flaw::Unreadable)?;
    match () {
        () if bytes != SIGNATURE && (SIGNATURE.starts_with(&bytes) || bytes.starts_with(&SIGNATURE[..8])) => {
            Err(Flaw::Damaged("its signature is not whole"))
        }
        () if bytes != SIGNATURE => Err(Flaw::Foreign),
        () if length > MOST_BYTES => Err(Flaw::Damaged("it is over the limit of 8 GiB")),
        () => Ok(file),
    }
}

pub(super) fn read(path: &std::path::Path) -> Result<Vec<u8>, Flaw> {
    let mut bytes = SIGNATURE.to_vec();
    open(path)?.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes).map_err(Flaw::Unreadable)
}

fn take<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, tail) = rest.split_first_chunk()?;
    *rest = tail;
    rest.split_off(..usize::try_from(u64::from_le_bytes(*length)).ok()?)
}

/// With the file's version.
pub(super) fn sections(bytes: &[u8]) -> Result<(u32, Sections<'_>), Flaw> {
    let checked = bytes.split_last_chunk().filter(|(all, sum)| crc32fast::hash(all) == u32::from_le_bytes(**sum));
    let (version, mut rest) = (checked.and_then(|(all, _)| all.get(SIGNATURE.len()..)?.split_first_chunk()))
        .ok_or(Flaw::Damaged("its checksum is wrong, so it has been cut short or changed"))?;
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(Flaw::Newer(version));
    }
    let mut sections = Sections::new();
    while !rest.is_empty() {
        let section = take(&mut rest).and_then(|name| str::from_utf8(name).ok()).zip(take(&mut rest));
        sections.extend([section.ok_or(Flaw::Damaged("a section is not whole"))?]);
    }
    Ok((version, sections))
}
