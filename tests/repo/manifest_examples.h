/* A manifest of each kind, for its test and as seeds for fuzzing. */
#ifndef TEST_MANIFEST_EXAMPLES_H
#define TEST_MANIFEST_EXAMPLES_H

static const struct {
	const char *file, *text, *expected;
} manifest_examples[] = {
	{ "CMakeLists.txt",
	  "PROJECT(wire VERSION 1.0)\nset(TAG v1.2.3)\n#[[\nfind_package(Hidden)\n]]\n"
	  "find_package(ZLIB 1.2.11 REQUIRED) # find_package(No)\nfind_package(PNG 1.6.40 EXACT)\n"
	  "pkg_check_modules(X REQUIRED libxml-2.0>=2.9 expat=2.5.0)\n"
	  "FetchContent_Declare(cjson\n GIT_REPOSITORY \"https://host.test/cJSON\" GIT_TAG ${TAG})\n"
	  "ExternalProject_Add(lz URL https://host.test/lz4-1.9.4.tar.gz)\nadd_library(${PROJECT_NAME}_io a.c)\n"
	  "target_link_libraries(app PRIVATE wire_io m ${OTHERS}\n CURL::libcurl -lssl)\n",
	  "ZLIB:6 PNG:7=1.6.40 libxml-2.0:8 expat:8=2.5.0 cjson:9=v1.2.3 lz:11=1.9.4 CURL::libcurl:14 ssl:14 | wire wire_io" },
	{ "CMakeLists.txt",
	  "if(A)\nset(T v1.0)\nelse()\nset(T v2.0)\nendif()\nFetchContent_Declare(w GIT_TAG ${T})\n",
	  "w:6 |" },
	{ "Makefile",
	  "LIB = libwire.a\nLDLIBS += -lz -lm ../png/libpng.a # -lno\nX = $(shell pkg-config --libs expat 2>/dev/null)\n"
	  "all:\n\ttest 1 -lt 2 && cc -lwire\n",
	  "z:2 libpng.a:2 expat:3 | libwire.a" },
	{ "configure.ac",
	  "AC_INIT([wire], [1.0])\ndnl AC_CHECK_LIB(no, f)\nAC_CHECK_LIB([z], [inflate],\n [AC_SEARCH_LIBS(f, [bz2 lzma])])\n"
	  "PKG_CHECK_MODULES([X], [expat >= 2])\n",
	  "z:3 bz2:4 lzma:4 expat:5 | wire" },
	{ "wire.pc.in", "Requires.private: zlib >= 1, expat = 2.5.0\nLibs: -L${libdir} -lwire2\n",
	  "zlib:1 expat:1=2.5.0 | wire wire2" },
	{ "meson.build",
	  "project('wire', 'c')\nz = dependency('zlib', version: '>=1.2')\n# dependency('no')\n"
	  "p = dependency('libpng',\n version: '==1.6.40')\nlibrary('wireio', deps: [cc.find_library('bz2')])\n",
	  "zlib:2 libpng:4=1.6.40 bz2:6 | wire wireio" },
	{ "subprojects/zlib.wrap", "[wrap-git]\nurl = https://host.test/zlib\nrevision = v1.3\n",
	  "zlib:1=v1.3 |" },
	{ "MODULE.bazel",
	  "module(name = \"wire\")\nV = \"1.3.1\"\nbazel_dep(name = \"zlib\", version = V)\n"
	  "http_archive(name = \"a\", urls = [\"https://host.test/a/archive/v2.0.tar.gz\"])\n"
	  "git_repository(name = \"b\", tag = \"v1.\" + MINOR)\ncc_binary(deps = [\"@png//:png\", \":own\"])\n",
	  "zlib:3=1.3.1 a:4=v2.0 b:5 png:6 | wire" },
	{ "conanfile.txt",
	  "[requires]\nzlib/1.2.11@me/stable\npng/[>=1.6]\n[tool_requires]\ncmake/3.0\n",
	  "zlib:2=1.2.11 png:3 |" },
	{ "conanfile.py",
	  "class W(ConanFile):\n    name = 'wire'\n    requires = 'zlib/1.3', 'bzip2/1.0.8'\n"
	  "    def requirements(self):\n        self.requires(f'png/{v}')\n",
	  "zlib:3=1.3 bzip2:3=1.0.8 png:5 | wire" },
	{ "conan.lock", "{\"requires\": [\"zlib/1.3#abc%1\"]}", "zlib:1=1.3 |" },
	{ "vcpkg.json",
	  "{\"dependencies\": [\"zlib\",\n {\"name\": \"png\", \"version>=\": \"1.6\"}],\n"
	  "\"overrides\": [{\"name\": \"zlib\", \"version\": \"1.2.8#2\"}]}",
	  "zlib:1 png:2 zlib:3=1.2.8 |" },
	{ "Cargo.toml",
	  "[package]\nname = \"wire-sys\"\nlinks = \"wire\"\n[dependencies]\na = \"1.2.3\"\nb = { package = \"c\", version = \"=1.2.3\" }\n"
	  "[target.'cfg(unix)'.dependencies.d]\ngit = \"https://host.test/d\"\nrev = \"0123abc\"\n",
	  "wire:3 a:5 c:6=1.2.3 d:7=0123abc | wire-sys" },
	{ "Cargo.lock",
	  "[[package]]\nname = \"a\"\nversion = \"1.2.4\"\nsource = \"registry+x\"\n[[package]]\nname = \"b\"\nversion = \"1.0.0\"\n"
	  "source = \"git+x#0123abc\"\n[[package]]\nname = \"local\"\nversion = \"1.0.0\"\n",
	  "a:1=1.2.4 b:5=0123abc local:9 |" },
	{ "go.mod",
	  "module a.test/wire\nrequire (\n\ta.test/b v1.2.3 // indirect (why)\n\ta.test/c v0.0.0-20200101120000-0123456789ab\n"
	  "\ta.test/d v1.0.0\n)\nrequire a.test/e v2.0.0+incompatible\nreplace a.test/d => ../d\n",
	  "a.test/b:3=v1.2.3 a.test/c:4=0123456789ab a.test/d:8 a.test/e:7=v2.0.0 | a.test/wire" },
	{ "package.json",
	  "{\"name\": \"@a/wire\", \"dependencies\": {\"a\": \"^1.2.3\",\n\"b\": \"1.2.3\", \"c\": \"1.2\", \"d\": \"npm:@s/e@2.0.0\",\n"
	  "\"f\": \"me/f#v1.0\"}}",
	  "a:1 b:2=1.2.3 c:2 @s/e:2=2.0.0 f:3=v1.0 | @a/wire" },
	{ "package-lock.json",
	  "{\"packages\": {\"\": {},\n\"node_modules/a/node_modules/@s/b\": {\"version\": \"1.0.0\"}}}",
	  "@s/b:2=1.0.0 |" },
	{ "package-lock.json",
	  "{\"dependencies\": {\"a\": {\"version\": \"1.0.0\", \"dependencies\": {\n\"b\": {\"version\": \"2.0.0\"}}}}}",
	  "a:1=1.0.0 b:2=2.0.0 |" },
	{ "yarn.lock",
	  "\"@s/a@^1\", \"@s/a@^1.1\":\n  version \"1.2.0\"\n\"b@npm:^2\":\n  version: 2.1.0\n",
	  "@s/a:1=1.2.0 b:3=2.1.0 |" },
	{ "pnpm-lock.yaml", "packages:\n  /a/1.0.0_b@2: {}\n  '@s/b@2.0.0(c@1)': {}\n",
	  "a:2=1.0.0 @s/b:3=2.0.0 |" },
	{ "requirements-dev.txt",
	  "\xef\xbb\xbf"
	  "a[x] == 1.2 ; python_version<'3'\r\nb>=1\r\n-r more.txt\r\nc==1.*\r\n-e git+https://host.test/d.git@v1.0#egg=dee\r\n"
	  "e==2.0 \\\r\n  --hash=sha256:0\r\n",
	  "a:1=1.2 b:2 c:4 dee:5=v1.0 e:6=2.0 |" },
	{ "pyproject.toml",
	  "[project]\nname = 'wire'\ndependencies = ['a==1.0',\n 'b @ git+https://host.test/b@0123abc']\n"
	  "[tool.poetry.dependencies]\npython = '^3'\nc = '^1.0'\nd = { version = '2.0' }\n",
	  "a:3=1.0 b:4=0123abc c:7 d:8=2.0 | wire" },
	{ "setup.py",
	  "NEEDS = ['a==1.0',\n 'b']\nsetup(name='wire', install_requires=NEEDS,\n ext_modules=[Extension('x', libraries=['z'])])\n",
	  "a:1=1.0 b:2 z:4 | wire" },
	{ "setup.cfg",
	  "[metadata]\nname = wire\n[options]\ninstall_requires =\n  a==1.0\n  b >= 2\n",
	  "a:5=1.0 b:6 | wire" },
	{ "Pipfile", "[packages]\na = \"*\"\n", "a:2 |" },
	{ "Pipfile.lock", "{\"default\": {\"a\": {\"version\": \"==1.0\"}}}", "a:1=1.0 |" },
	{ "poetry.lock", "[[package]]\nname = \"a\"\nversion = \"1.0\"\n", "a:1=1.0 |" },
	{ "pom.xml",
	  "<project><parent><groupId>g</groupId></parent><artifactId>wire</artifactId><properties><a.v>1.2</a.v></properties><dependencies>\n"
	  "<dependency><groupId>${project.groupId}</groupId><artifactId>a</artifactId><version>${a.v}</version></dependency>\n"
	  "<dependency><groupId>h</groupId><artifactId>b</artifactId><version>[1,2)</version></dependency></dependencies></project>",
	  "g:a:2=1.2 h:b:3 | g:wire" },
	{ "build.gradle",
	  "dependencies {\n implementation 'g:a:1.0'\n api(\"g:b:$v\") // 'g:no:1'\n}\n",
	  "g:a:2=1.0 g:b:3 |" },
	{ "deployed.json",
	  "{\"bomFormat\": \"CycloneDX\", \"components\": [{\"name\": \"zlib\", \"version\": \"1.2.11\", \"components\": [\n"
	  "{\"name\": \"a\", \"purl\": \"pkg:maven/g/a@1.0?type=jar\"}]}]}",
	  "zlib:1=1.2.11 g:a:2=1.0 |" },
	{ "bom.xml",
	  "<bom xmlns='http://cyclonedx.org/schema/bom/1.4'><components>\n<component><name>zlib</name><version>1.3</version></component></components></bom>",
	  "zlib:2=1.3 |" },
	{ "app.spdx.json",
	  "{\"spdxVersion\": \"SPDX-2.3\", \"packages\": [{\"name\": \"zlib\", \"versionInfo\": \"1.3\"}]}",
	  "zlib:1=1.3 |" },
	{ "app.spdx.yaml", "spdxVersion: SPDX-2.3\npackages:\n- name: zlib\n  versionInfo: 1.10\n",
	  "zlib:3=1.10 |" },
	{ "app.spdx",
	  "PackageName: zlib\nPackageVersion: 1.3\nPackageName: png\nPackageVersion: NOASSERTION\n",
	  "zlib:1=1.3 png:3 |" },
	{ "a.go", "// #cgo LDFLAGS: -lwire\n// #cgo pkg-config: zlib\n", "wire:1 zlib:2 |" },
	{ "a.rs",
	  "#[link(kind = \"static\", name = \"wire\")]\nprintln!(\"cargo:rustc-link-lib=static=z\");\n",
	  "wire:1 z:2 |" },
	{ "a.py", "# CDLL('no')\nctypes.CDLL('/opt/libwire.so.1')\nCDLL(find_library(\"z\"))\n",
	  "libwire.so.1:2 z:3 |" },
	{ "third_party/zlib/CMakeLists.txt", "project(zlib)\n", "|" },
};

#endif
