// Package files writes files so that nobody ever sees half of one.
package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// WriteAtomic replaces the file at path, creating its folder if need be.
func WriteAtomic(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".racerepro-*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(0o644), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
	}
	return err
}

// CacheVariable names the environment variable that moves the cache.
const CacheVariable = "RACEREPRO_CACHE"

// CacheDir returns racerepro's folder in the user's cache, or in the temporary folder if there is no usable one.
func CacheDir() (string, error) {
	if dir := os.Getenv(CacheVariable); dir != "" {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		return dir, os.MkdirAll(dir, 0o777)
	}
	if base, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(base, "racerepro"); os.MkdirAll(dir, 0o777) == nil {
			return dir, nil
		}
	}
	return privateTempDir()
}

// privateTempDir refuses a folder that another user could fill, since its files get compiled.
func privateTempDir() (string, error) {
	dir := filepath.Join(os.TempDir(), "racerepro-cache-"+strconv.Itoa(os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Chmod(dir, 0o700) != nil {
		return "", errors.New("there is no usable cache folder: set " + CacheVariable)
	}
	return dir, nil
}

// Within reports whether path is dir or lies below it, going by their names alone.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// ReadOnly reports whether err says that a place may not be written to.
func ReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
