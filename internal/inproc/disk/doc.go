// Package disk knows what a power cut may take from a folder of the real file system, and takes it.
//
// The program works on real files, which therefore always hold the newest state. This package is told of
// each change, and keeps what it takes to undo those that are not synced yet. A sync forgets that, and a
// power cut undoes a chosen part. So the cost follows what was written, not the size of the files.
//
// The model:
//
//   - A file has what was last synced. Each 512-byte sector that was written since is old or new.
//   - Its length is one that it has had since, or a sector boundary between two of those. A gap reads as zeros.
//   - A sync that fails strands the sectors that were waiting. No later sync saves one until it is written again.
//   - A new name, a rename or a removal is certain only once its folder is synced. A rename is never half done.
//
// For example, 1,500 bytes are appended to an empty, synced log. A cut leaves it with 0, 512, 1,024 or 1,500
// bytes, and any of its sectors may be zeros.
//
// Nothing outside a disk's folder is ever changed: names are resolved through an os.Root, and a file that also
// has a name elsewhere is not part of the disk. Only Linux has an implementation.
package disk
