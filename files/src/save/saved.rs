//! One output file, perhaps compressed, or standard output.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Delivery, Workspace};
use crate::decode::Compression;
use crate::input::is_standard;
use crate::{Error, Result, disk};

const BUFFER_BYTES: usize = 256 << 10;

/// Refuses an output that is one of a command's `inputs`, under any name.
pub fn check_not_input(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Some(target) = output.metadata().ok().filter(Metadata::is_file) else { return Ok(()) };
    let is_target = |input: &PathBuf| {
        let input = if is_standard(input) { Path::new("/dev/stdin") } else { input };
        input.metadata().is_ok_and(|input| is_same_file(&input, &target))
    };
    if inputs.iter().any(is_target) {
        let reason = "is an input of this command, and would be lost. Choose another output";
        return Err(Error::Occupied { path: output.into(), reason: reason.into() });
    }
    Ok(())
}

fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// A file that appears whole or not at all, compressed if its name ends in `.gz`, `.bz2`, `.xz` or
/// `.zst`. `-` is standard output, which is written directly, as devices and pipes are.
pub struct Saved {
    path: PathBuf,
    inputs: Vec<PathBuf>,
    stream: BufWriter<Encoder>,
    workspace: Option<Workspace>,
    companions: Vec<PathBuf>,
}

impl Saved {
    /// Fails at once if the file cannot be written, or is one of `inputs`.
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let (file, workspace) = match open_stream(path).map_err(Error::io("write", path))? {
            Some(stream) => (stream, None),
            None => {
                check_not_input(path, inputs)?;
                let workspace = Workspace::acquire(path)?;
                (disk::create(&staged(&workspace, workspace.output()))?, Some(workspace))
            }
        };
        let encoder = Encoder::new(Checked { file, path: path.into() });
        let encoder = encoder.map_err(Error::io("write", path))?;
        Ok(Self {
            path: path.into(),
            inputs: inputs.into(),
            stream: BufWriter::with_capacity(BUFFER_BYTES, encoder),
            workspace,
            companions: Vec::new(),
        })
    }

    /// Writes a small file at once.
    pub fn whole(path: &Path, inputs: &[PathBuf], bytes: &[u8]) -> Result<()> {
        let mut saved = Self::create(path, inputs)?;
        saved.put(bytes)?;
        saved.finish()
    }

    /// Whether `path` stands for standard output.
    pub fn is_standard_output(path: &Path) -> bool {
        let is_ours = |target: Metadata| {
            let ours = standard_output().and_then(|output| output.metadata());
            ours.is_ok_and(|ours| is_same_file(&ours, &target))
        };
        is_standard(path) || path != Path::new("/dev/null") && path.metadata().is_ok_and(is_ours)
    }

    /// The path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The hidden folder in which the file is made, unless it is written directly.
    pub fn staging(&self) -> Option<PathBuf> {
        self.workspace.as_ref().map(Workspace::staging)
    }

    /// Appends `bytes`.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).map_err(Error::io("write", &self.path))
    }

    /// Runs `write`, and keeps the disk busy meanwhile, so that a large file's sync is short.
    pub fn flushing<E: From<Error>>(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.staging() {
            Some(folder) => disk::flushing(&folder, || write(self)),
            None => write(self),
        }
    }

    /// Adds a file that belongs with this one, such as a matrix's list of words. This one never
    /// stands beside an older companion. The user did not name it, so another content under its
    /// name is replaced only with `force`.
    pub fn add_companion(&mut self, path: &Path, bytes: &[u8], force: bool) -> Result<()> {
        let Some(workspace) = &self.workspace else { return Ok(()) };
        let is_as_long = path.metadata().is_ok_and(|old| old.len() == bytes.len() as u64);
        if is_as_long && std::fs::read(path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        check_not_input(path, &self.inputs)?;
        Self::check_vacant(path, force)?;
        disk::write(&staged(workspace, path), bytes)?;
        self.companions.push(std::path::absolute(path).map_err(Error::io("write", path))?);
        Ok(())
    }

    /// Refuses to replace a file that the user did not name, unless by `force`.
    pub fn check_vacant(path: &Path, force: bool) -> Result<()> {
        let reason = match path.symlink_metadata() {
            Ok(found) if found.is_dir() => "is a folder. Choose another output",
            Ok(_) if !force => "exists. Pass `force` to replace it, or choose another output",
            _ => return Ok(()),
        };
        Err(Error::Occupied { path: path.into(), reason: reason.into() })
    }

    /// Syncs the file, and puts it in place.
    pub fn finish(self) -> Result<()> {
        let encoder = self.stream.into_inner().map_err(io::IntoInnerError::into_error);
        encoder.and_then(Encoder::finish).map_err(Error::io("write", &self.path))?;
        let Some(mut workspace) = self.workspace else { return Ok(()) };
        disk::sync(&staged(&workspace, workspace.output()))?;
        let files = self.companions.into_iter().chain([workspace.output().into()]).collect();
        workspace.publish(&Delivery { files, ..Delivery::default() })
    }
}

/// For libraries that want a stream. [`Error::io`] gets our errors back out of theirs.
impl Write for Saved {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn staged(workspace: &Workspace, target: &Path) -> PathBuf {
    workspace.staging().join(target.file_name().unwrap_or_default())
}

fn standard_output() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Opens what is no file to replace. A name like `/dev/stderr` may lead to a log, so it appends.
fn open_stream(path: &Path) -> io::Result<Option<File>> {
    if Saved::is_standard_output(path) {
        return standard_output().map(Some);
    }
    let is_descriptor =
        ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name));
    let is_stream = is_descriptor || path.metadata().is_ok_and(|found| !found.is_file());
    is_stream.then(|| File::options().append(true).open(path)).transpose()
}

/// A file whose writes go through [`disk`], under the name that the user knows.
struct Checked {
    file: File,
    path: PathBuf,
}

impl Write for Checked {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = disk::attempt("write", &self.path, || self.file.write_all(bytes));
        written.map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

enum Encoder {
    Plain(Checked),
    Gzip(flate2::write::GzEncoder<Checked>),
    Bzip2(bzip2::write::BzEncoder<Checked>),
    Xz(liblzma::write::XzEncoder<Checked>),
    Zstd(zstd::Encoder<'static, Checked>),
}

impl Encoder {
    fn new(file: Checked) -> io::Result<Self> {
        /// The default level of gzip and xz is several times slower, and saves about a tenth.
        const QUICK: u32 = 2;
        Ok(match Compression::of_name(&file.path) {
            None => Self::Plain(file),
            Some(Compression::Gzip) => {
                Self::Gzip(flate2::write::GzEncoder::new(file, flate2::Compression::new(QUICK)))
            }
            Some(Compression::Bzip2) => {
                Self::Bzip2(bzip2::write::BzEncoder::new(file, Default::default()))
            }
            Some(Compression::Xz) => Self::Xz(liblzma::write::XzEncoder::new(file, QUICK)),
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
        })
    }

    fn finish(self) -> io::Result<Checked> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Bzip2(encoder) => encoder.finish(),
            Self::Xz(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}

impl Write for Encoder {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
            Self::Bzip2(encoder) => encoder.write(bytes),
            Self::Xz(encoder) => encoder.write(bytes),
            Self::Zstd(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
