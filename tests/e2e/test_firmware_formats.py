"""The unpacker itself, on harmless images that are assembled here. No guest is needed."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import zipfile
import zlib

import pytest

from tests.firmware import images, router
from tests.firmware.images import FILES, LINKS, NOISE
from tests.firmware.unpacked import Unpacked

UBI = (
    "mkfs.ubifs -m 2048 -e 126976 -c 64 -r root -o fs; "
    "printf '[v]\\nmode=ubi\\nimage=fs\\nvol_id=0\\nvol_name=rootfs\\n' >ini; "
    "ubinize -m 2048 -p 128KiB -o image ini"
)
FIT = (
    'mksquashfs root fs; echo \'/dts-v1/; / { description = "t"; images { r { description = "r"; '
    'data = /incbin/("fs"); type = "filesystem"; arch = "arm"; compression = "none"; }; }; };'
    "' >its; mkimage {} -f its image"
)
TOOLS = {
    **{
        f"squashfs {codec}": f"mksquashfs root image -comp {codec}"
        for codec in ("gzip", "xz", "lzma", "lzo", "lz4", "zstd")
    },
    "squashfs stored-inodes": "mksquashfs root image -comp xz -noI",
    "squashfs stored": "mksquashfs root image -noI -noD -noF -b 4096",
    "squashfs in-uimage": "mksquashfs root fs; mkimage -A mips -T filesystem -C none -d fs image",
    "squashfs in-fit": FIT.replace("{}", ""),
    "squashfs behind-fit": FIT.replace("{}", "-E"),
    "jffs2 little": "mkfs.jffs2 -l -r root -o image",
    "jffs2 big-padded": "mkfs.jffs2 -b -p -r root -o image",
    "jffs2 rtime": "mkfs.jffs2 -x zlib -r root -o image",
    "jffs2 lzo": "mkfs.jffs2 -X lzo -x zlib -x rtime -r root -o image",
    **{
        f"ubifs {codec}": f"mkfs.ubifs -x {codec} -m 2048 -e 126976 -c 64 -r root -o image"
        for codec in ("none", "zlib", "zstd")
    },
    "ubifs in-ubi": UBI,
    "cramfs little": "mkfs.cramfs -N little root image",
    "cramfs big": "mkfs.cramfs -N big root image",
    "cramfs padded": "mkfs.cramfs -p root image",
    "romfs plain": "genromfs -d root -f image",
    "ext 2": "mkfs.ext2 -q -d root image 2M",
    "ext 4": "mkfs.ext4 -q -b 4096 -d root image 4M",
    "cpio newc": "cd root; find . | cpio -o -H newc >../image",
    "tar wrapped": "tar -cf image root",
}


@pytest.fixture(scope="module")
def unblob(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unblob")
    subprocess.run(
        ["tar", "-xf", router.part("unblob-x86_64") / "unblob.tar"], cwd=folder, check=True
    )
    return folder


@pytest.mark.parametrize("name", TOOLS)
def test_what_the_usual_tools_pack_comes_out_whole(name, tmp_path):
    image = images.build(tmp_path, TOOLS[name])
    unpacked = Unpacked(NOISE[:1001] + image + b"\xff" * 999, tmp_path)
    unpacked.assert_whole()
    rootfs, listing = unpacked.result["rootfs"], unpacked.listing
    assert (rootfs["filesystem"], rootfs["arch"], rootfs["endian"]) == (
        name.split()[0],
        "mips",
        "big",
    )
    assert listing["/dev/console"]["device"] == "5:1"
    if rootfs["filesystem"] != "romfs":
        assert listing["/bin/busybox"]["mode"] == "4755"
        assert (listing["/etc/text"]["uid"], listing["/etc/text"]["gid"]) == (12, 34)


@pytest.mark.parametrize(
    "name", ["squashfs xz", "jffs2 little", "cramfs big", "cpio newc", "tar wrapped"]
)
def test_a_cut_image_fails_and_names_its_format(name, tmp_path):
    image = images.build(tmp_path, TOOLS[name])
    Unpacked(image[: len(image) // 2], tmp_path).assert_fails(name.split()[0] + " at byte 0")


@pytest.mark.parametrize(
    "name",
    [name for name in TOOLS if name.endswith(("stored", "little", "plain", "ubi", " 2", "newc"))],
)
def test_corrupt_bytes_never_crash_the_unpacker(name, tmp_path):
    image, dice = images.build(tmp_path, TOOLS[name]), random.Random(2)
    used = [at for at in range(0, len(image), 16) if image[at : at + 16].strip(b"\0\xff")]
    for _ in range(10):
        broken = bytearray(image)
        for at in dice.sample(used[:80] + used[-80:], 4):
            broken[min(at + dice.randrange(16), len(image) - 1)] = dice.randrange(256)
        unpacked = Unpacked(bytes(broken), tmp_path)
        assert unpacked.problems or unpacked.result["rootfs"]["regular_files"]


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("major", [2, 3])
def test_old_squashfs(major, order, tmp_path):
    (tmp_path / "image").write_bytes(images.old_squashfs(major, order, zlib.compress))
    peer = subprocess.check_output(["7zz", "x", "-so", "image", "bin/busybox"], cwd=tmp_path)
    assert peer == FILES["bin/busybox"]
    Unpacked((tmp_path / "image").read_bytes(), tmp_path).assert_whole()


@pytest.mark.parametrize(
    "header", [b"", b"\x5d\0\0\1\0", b"\x5d\0\0\1\0" + b"\xff" * 8, b"7zip", b"\2\3\0\x20"]
)
def test_old_squashfs_with_each_lzma_header(header, tmp_path):
    image = images.old_squashfs(3, "big", lambda data: header + images.raw_lzma(data))
    Unpacked(image, tmp_path).assert_whole()


def test_unknown_compression_is_named_rather_than_giving_empty_files(tmp_path):
    image = images.old_squashfs(3, "big", lambda data: b"?" + zlib.compress(data)[::-1])
    Unpacked(image, tmp_path).assert_fails("squashfs at byte 0: it is corrupt, or its compression")


@pytest.mark.parametrize("layout", [("<", 2048, 64, 0), (">", 2048, 64, 2), ("<", 4096, 128, 2)])
def test_yaffs2(layout, tmp_path):
    (tmp_path / "image").write_bytes(images.yaffs2(*layout))
    if layout[0] == "<":
        subprocess.run(["unyaffs", "image", "peer"], cwd=tmp_path, check=True)
        assert (tmp_path / "peer/bin/sh").read_bytes() == FILES["bin/busybox"]
    Unpacked((tmp_path / "image").read_bytes(), tmp_path).assert_whole()


def zipped(data):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("notes.txt", "Flash it.")
        archive.writestr("firmware.bin", data)
    return out.getvalue()


WRAPPERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "lzma": lambda data: lzma.compress(data, lzma.FORMAT_ALONE, preset=0),
    "zip": zipped,
    "trx": images.trx,
    "netgear-chk": lambda data: b"*#$^\0\0\0\x2c" + bytes(32) + b"U12H" + data,
    "seama": lambda data: b"\x5e\xa3\xa4\x17\0\0\0\4" + bytes(4) + b"a=b\0" + data,
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_containers(name, tmp_path):
    unpacked = Unpacked(WRAPPERS[name](images.tar(FILES, LINKS)), tmp_path)
    unpacked.assert_whole()
    assert [layer["format"] for layer in unpacked.result["layers"]] == [name, "tar"]


@pytest.mark.parametrize("form", ["ihex", "srec"])
def test_hex_records(form, tmp_path):
    command = f"mksquashfs root fs; objcopy -I binary -O {form} fs image"
    Unpacked(images.build(tmp_path, command), tmp_path).assert_whole()


def test_a_nand_dump_loses_its_spare_bytes(tmp_path):
    ubi = images.build(tmp_path, UBI)
    dump = b"".join(ubi[at : at + 2048] + NOISE[:64] for at in range(0, len(ubi), 2048))
    unpacked = Unpacked(dump, tmp_path)
    unpacked.assert_whole()
    assert unpacked.result["layers"][0]["detail"] == "64 spare bytes after each 2048"


FOR_UNBLOB = {
    "7z": "tar -cf fs root; 7z a image.7z fs; mv image.7z image",
    "zip": "tar -cf fs root; 7z a -tzip -mm=Deflate64 image.zip fs; mv image.zip image",
    "zstd": "tar --zstd -cf image root",
    "lz4_legacy": "tar -c root | lz4 -l >image",
    "lzo": "tar -c root | lzop >image",
    "cpio": "cd root; find bin etc | cpio -o -H odc >../image",
    "erofs": "rm -r root/dev; mkfs.erofs -zlz4 image root",
    "sparse": "mkfs.ext4 -q -b 4096 -d root fs 4M; img2simg fs image",
}


@pytest.mark.parametrize("name", FOR_UNBLOB)
def test_unblob_reads_what_we_do_not(name, unblob, tmp_path):
    image = images.build(tmp_path, FOR_UNBLOB[name])
    assert Unpacked(image, tmp_path).result["wants_unblob"]
    unpacked = Unpacked(image, tmp_path, unblob=unblob)
    assert unpacked.result["layers"][0]["format"] == name
    unpacked.assert_whole(links=name != "cpio")


def test_unblob_is_wanted_for_a_second_filesystem_but_not_for_ours_alone(unblob, tmp_path):
    ours = images.tar(FILES, LINKS)
    assert not Unpacked(ours, tmp_path).result["wants_unblob"]
    both = ours + images.build(tmp_path, FOR_UNBLOB["erofs"])
    assert Unpacked(both, tmp_path).result["wants_unblob"]
    assert len(Unpacked(both, tmp_path, unblob=unblob).result["filesystems"]) == 2


def test_unblob_keeps_to_the_limits_and_names_damage(unblob, tmp_path):
    bomb = subprocess.check_output(["zstd"], input=bytes(9 << 20))
    Unpacked(bomb, tmp_path, 8 << 20, unblob=unblob).assert_fails("limit of 8 MiB")
    image = bytearray(images.build(tmp_path, FOR_UNBLOB["7z"]))
    image[100:110] = bytes(10)
    problems = Unpacked(bytes(image), tmp_path, unblob=unblob).problems
    assert "7z at byte 0: unblob cannot read all of it" in problems


def test_an_altered_image_is_unpacked_but_not_complete(tmp_path):
    unpacked = Unpacked(images.trx(images.tar(FILES)).replace(b"root::", b"toor::"), tmp_path)
    assert "trx at byte 0: its checksum does not match" in unpacked.problems[0]
    assert unpacked.result["rootfs"]["regular_files"] == len(FILES)


def test_escapes_are_neutralised_and_reported(tmp_path):
    files = FILES | {"../../outside": b"1", "through/dropped": b"2", "odd\udcff\n": b"3"}
    links = LINKS | {"etc/up": "../../../etc/passwd", "through": "/etc", "loop": "loop"}
    unpacked = Unpacked(images.tar(files, links), tmp_path)
    assert unpacked.findings == {
        ("path_traversal", "/outside"),
        ("link_escape", "/etc/up"),
        ("empty_password", "/etc/passwd"),
    }
    listing = unpacked.listing
    assert listing["/etc/up"]["target"] == "../etc/passwd"
    assert {"/etc/dropped", "/outside", "/loop", "/odd\\xff\n"} <= listing.keys()
    assert "/through/dropped" not in listing


def test_bombs_hit_their_walls(tmp_path):
    root = images.tar(FILES)
    Unpacked(root + gzip.compress(bytes(9 << 20)), tmp_path, 8 << 20).assert_fails("limit of 8 MiB")
    Unpacked(zipped(bytes(9 << 20)), tmp_path, 8 << 20).assert_fails("limit of 8 MiB")
    Unpacked(root, tmp_path, max_files=3).assert_fails("limit of 3 files")
    for _ in range(8):
        root = gzip.compress(root)
    Unpacked(root, tmp_path).assert_fails("limit of 8 layers")


@pytest.mark.parametrize(
    ("image", "cause"),
    [(NOISE, "looks encrypted"), (b"Salted__" + NOISE, "is encrypted"), (b"ab" * 999, "no known")],
    ids=["random", "openssl", "text"],
)
def test_an_unreadable_image_says_why(image, cause, tmp_path):
    unpacked = Unpacked(image, tmp_path)
    unpacked.assert_fails(cause)
    assert (min(unpacked.result["entropy"]) > 7.9) == ("encrypted" in cause)
