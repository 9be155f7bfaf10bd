#!/usr/bin/env bash
# Builds a release into dist/: an archive for each platform, a .deb for each of Linux's, and checksums.
# Usage, from the top of the repository: deploy/dist.sh VERSION OS/ARCH...
set -euo pipefail
umask 022

version=$1
shift
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# build OS ARCH FOLDER
build() {
	CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$3/shortwire" ./cmd/shortwire
	cp -R LICENSE ./*.md docs "$3"
	mkdir "$3/deploy"
	cp -R deploy/{grafana,prometheus,systemd} "$3/deploy"
}

# deb ARCH FOLDER
deb() {
	local root=$stage/deb-$1 deb_version=${version#v}
	# A Debian version begins with a digit, and a hyphen would start its revision.
	[[ $deb_version == [0-9]*.* ]] || deb_version=0.0.0+$deb_version
	deb_version=${deb_version//-/+}

	mkdir -p "$root"/{DEBIAN,etc/shortwire,usr/bin,usr/lib/systemd/system,usr/share/doc}
	cp -R "$2" "$root/usr/share/doc/shortwire"
	mv "$root/usr/share/doc/shortwire/shortwire" "$root/usr/bin/"
	mv "$root/usr/share/doc/shortwire/"{LICENSE,copyright}
	install -m 644 config/starter.yaml "$root/etc/shortwire/shortwire.yaml"
	install -m 644 deploy/systemd/shortwire.service "$root/usr/lib/systemd/system/"
	install -m 644 deploy/deb/conffiles "$root/DEBIAN/"
	install -m 755 deploy/deb/{postinst,prerm,postrm} "$root/DEBIAN/"
	sed "s/@VERSION@/$deb_version/; s/@ARCH@/$1/; s/@SIZE@/$(du -sk "$root" | cut -f1)/" deploy/deb/control >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group -Zgzip --build "$root" "dist/shortwire_${deb_version}_$1.deb" >/dev/null
}

rm -rf dist
mkdir dist
for platform in "$@"; do
	os=${platform%/*} arch=${platform#*/}
	name=shortwire_${version#v}_${os}_$arch
	build "$os" "$arch" "$stage/$name"
	tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
	if [[ $os != linux ]]; then
		continue
	elif command -v dpkg-deb >/dev/null; then
		deb "$arch" "$stage/$name"
	else
		echo "dpkg-deb is not installed, so there is no .deb for $platform" >&2
	fi
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum shortwire_*; else shasum -a 256 shortwire_*; fi | tee SHA256SUMS
