//! Libraries that their vendor no longer ships, while builds still name them.
//!
//! docs/libraries.md has the source of each row.

use crate::fault::Fault;
use crate::fault::files::Missing;
use crate::text::{is_among, raw};
use bstr::ByteSlice;

/// The first release that lacks a library.
struct Release {
    name: &'static str,
    /// How the names of its other libraries start, and the version that they end in.
    witness: &'static str,
    version: [u64; 2],
    /// Whether a library that is missing more often means that the whole product is.
    must_be_seen: bool,
}

const fn cuda(name: &'static str, version: [u64; 2]) -> Release {
    Release { name, witness: "libcudart.", version, must_be_seen: false }
}

const fn seen(name: &'static str, witness: &'static str, version: [u64; 2]) -> Release {
    Release { name, witness, version, must_be_seen: true }
}

const CUDNN_9: Release = seen("cuDNN 9", "libcudnn.", [9, 0]);
const GCC_4: Release = Release { name: "GCC 4", witness: "libgfortran.", version: [0, 0], must_be_seen: false };

/// The libraries, the release, and what to do.
const REMOVED: &[(&str, Release, &str)] = &[
    (
        "nvToolsExt",
        cuda("CUDA 12.9", [12, 9]),
        "NVTX 3 is header-only: include <nvtx3/nvToolsExt.h>, and drop it. From Fortran, link -lnvtx3interop",
    ),
    ("nvgraph", cuda("CUDA 11.0", [11, 0]), "Use cuGraph, or an older toolkit"),
    ("nppicom", cuda("CUDA 11.0", [11, 0]), "Drop it, and use nvJPEG (-lnvjpeg) for JPEG"),
    ("cublas_device", cuda("CUDA 10.0", [10, 0]), "Drop it, and call cuBLAS from host code (-lcublas)"),
    (
        "nppi",
        cuda("CUDA 9.0", [9, 0]),
        "It was split: link -lnppial -lnppicc -lnppidei -lnppif -lnppig -lnppim -lnppist -lnppisu -lnppitc",
    ),
    ("cudnn_ops_infer cudnn_ops_train", CUDNN_9, "Link -lcudnn_ops, or just -lcudnn"),
    ("cudnn_cnn_infer cudnn_cnn_train", CUDNN_9, "Link -lcudnn_cnn, or just -lcudnn"),
    ("cudnn_adv_infer cudnn_adv_train", CUDNN_9, "Link -lcudnn_adv, or just -lcudnn"),
    ("nvparsers nvcaffe_parser", seen("TensorRT 9", "libnvinfer.", [9, 0]), "Drop it, and use ONNX (-lnvonnxparser)"),
    ("boost_system", seen("Boost 1.89", "libboost_", [1, 89]), "Boost.System is header-only: drop it"),
    (
        "boost_signals",
        seen("Boost 1.69", "libboost_", [1, 69]),
        "Drop it, and use Boost.Signals2, which is header-only",
    ),
    ("mpi_cxx", seen("Open MPI 5", "libmpi.", [40, 40]), "Drop it, and call MPI's C interface"),
    ("mpi_f77 mpi_f90", seen("Open MPI 1.7", "libmpi_mpifh.", [0, 0]), "Drop it, and link with mpifort"),
    ("g2c", GCC_4, "It was g77's run time: compile with gfortran, and use -lgfortran"),
];

pub fn check(missing: &Missing) -> Option<Fault> {
    let stem = missing.input.name.stem();
    let name = raw(&stem).strip_prefix(b"lib")?;
    let name = name.strip_suffix(b"_static").unwrap_or(name);
    let (_, release, cure) = REMOVED.iter().find(|row| is_among(name, row.0))?;
    let files = missing.searched().into_iter().flat_map(|folder| missing.link.disk().names(folder)).map(raw);
    let installed = files.filter(|file| file.starts_with_str(release.witness)).filter_map(version).max();
    if !installed.map_or(!release.must_be_seen, |installed| installed >= release.version) {
        return None;
    }
    let problem = format!("{}: that library was removed in {}", missing.word(), release.name);
    let fault = Fault { drops_a_library: true, ..Fault::new(&stem, problem, cure) };
    Some(match missing.dropping() {
        Some(change) if installed.is_some() => fault.repaired_by(change),
        Some(change) => fault.offering(vec![super::absent::without(missing, change)]),
        None => fault,
    })
}

/// `[12, 2]`, from `libcudart.so.12.2.140`.
fn version(file_name: &[u8]) -> Option<[u64; 2]> {
    let mut numbers = file_name.split_once_str(".so.")?.1.split_str(".").map(takeover::strings::number);
    Some([numbers.next()??, numbers.next().flatten().unwrap_or(0)])
}
