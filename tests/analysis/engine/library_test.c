/* The C++ library: containers, iterators, algorithms, smart pointers and std::function. */
#include "support/engine.h"

TEST(containers_and_their_iterators_have_bounds)
{
	EXPECT_CXX(
		"#include <algorithm>\n"
		"#include <array>\n"
		"#include <list>\n"
		"#include <string>\n"
		"#include <vector>\n"
		"using std::string, std::vector;\n"
		"int beyond(FILE *f) { vector<int> v(4); return *(v.begin() + (getc(f) & 7)); } // confirmed 125\n"
		"int within(FILE *f) { vector<int> v(8); return *(v.begin() + (getc(f) & 7)); }\n"
		"int at_end() { vector<int> v(8); return *v.end(); } // confirmed 125\n"
		"int of_none() { vector<int> v; return v.back(); } // confirmed 127\n"
		"int of_some(vector<int> &v) { return v.back() + v.front(); }\n"
		"int stale() { vector<int> v(8); auto i = v.begin(); v.push_back(1); return *i; } // confirmed 416\n"
		"int walk(const string &s) { int n = 0; for (auto i = s.begin(); i != s.end(); ++i) n += *i; return n; }\n"
		"void sift(vector<int> &v) { for (auto i = v.begin(); i != v.end();) if (*i) i = v.erase(i); else i++; }\n"
		"int fixed_size() { std::array<int, 4> a; std::fill(a.begin(), a.end(), 0); return a.end()[-1]; }\n"
		"int too_few(const char *s, size_t n) { vector<char> v(s, s + n); return v[3]; } // confirmed 125\n"
		"int enough(const char *s, size_t n) { if (n < 4) return 0; vector<char> v(s, s + n); return v[3]; }\n"
		"int copied(const char *s, size_t n) { if (n < 8) return 0; string t(s, n), u = t; return u[7] + t.substr(0, 4)[3]; }\n"
		"int joined(const char *s) { string t = \"abc\"; t += s; return t[2]; }\n"
		"int counted(const unsigned char *s, size_t len) { return len < 2 ? 0 : string((const char *)s + 1, s[0]).size(); } // confirmed 125\n"
		"void too_long(const char *s) { string t = string(\"/tmp/\") + s; char b[8]; strcpy(b, t.c_str()); } // confirmed 787\n"
		"void copy(const string &s) { char b[16]; std::copy(s.begin(), s.end(), b); } // confirmed 787\n"
		"void copy_checked(const char *s, size_t n) { char b[16]; if (n <= std::size(b)) std::copy(s, s + n, b); }\n"
		"void copy_some(const char *s, size_t n) { char b[16]; std::copy_n(s, n, b); } // confirmed 787\n"
		"void copy_others(std::list<char> &l, vector<char> &v) { std::copy(l.begin(), l.end(), std::back_inserter(v)); }\n"
		"void fill(FILE *f) { int b[16]; std::fill(b, b + (getc(f) & 31), 1); } // confirmed 787\n"
		"void least(const char *s, size_t n) { char b[16]; memcpy(b, s, std::min(n, sizeof(b))); }\n"
		"int most(FILE *f) { static int t[8]; return t[std::max(getc(f), 7)]; } // confirmed 125\n"
		"void cut(const char *from) { char b[16]; string s(from); s = s.substr(0, 15); strcpy(b, s.c_str()); }\n"
		"int reserved() { vector<int> v; v.reserve(8); v.push_back(1); int &r = v.back(); v.push_back(2); return r; }\n"
		"int guarded(FILE *f) { vector<int> v(4); std::array<int, 4> a; size_t i = getc(f), j = getc(f); v.at(i) = a.at(j) = 1; return v[i] + a[j]; }\n"
		"int grown() { vector<int> v(4); int *p = v.data(); v.resize(400); return *p; } // confirmed 416\n"
		"int shrunk() { vector<int> v(4); int *p = v.data(); v.resize(2); return *p; }\n"
		"int advanced(FILE *f) { vector<int> v(4); auto i = v.begin(); std::advance(i, getc(f) & 7); return *i; } // confirmed 125\n"
		"int clamped(FILE *f) { static int t[8]; return t[std::clamp(getc(f), 0, 7)]; }\n");
}

TEST(smart_pointers_and_functions_are_seen_through)
{
	EXPECT_CXX(
		"#include <functional>\n"
		"#include <memory>\n"
		"#include <vector>\n"
		"using std::unique_ptr;\n"
		"struct T { int x; };\n"
		"void array(const char *s, size_t n) { auto p = std::make_unique<char[]>(16); memcpy(p.get(), s, n); } // confirmed 787\n"
		"int element(FILE *f) { auto p = std::make_unique<int[]>(4); return p[getc(f) & 7]; } // confirmed 125\n"
		"int moved() { auto p = std::make_unique<T>(); auto q = std::move(p); return p->x; } // confirmed 476\n"
		"int empty() { std::shared_ptr<T> p; return p->x; } // confirmed 476\n"
		"int tested(bool c) { unique_ptr<T> p; if (c) p.reset(new T()); return p ? p->x : 0; }\n"
		"int compared(bool c) { std::shared_ptr<T> p; if (c) p = std::make_shared<T>(); return p == nullptr ? 0 : p->x; }\n"
		"T *released() { unique_ptr<T> p(new T()); T *r = p.release(); r->x = 1; return r; }\n"
		"int handed(std::vector<unique_ptr<T>> &v) { T *r; { unique_ptr<T> p(new T()); r = p.get(); v.push_back(std::move(p)); } return r->x; }\n"
		"static void each(FILE *f, const std::function<void(unsigned)> &put) { put(getc(f) & 15); }\n"
		"void flawed(FILE *f) { int t[10]; each(f, [&](unsigned i) { t[i] = 1; }); } // confirmed 787\n"
		"void fixed(FILE *f) { int t[16]; each(f, [&](unsigned i) { if (i < 16) t[i] = 1; }); }\n"
		"int copied(FILE *f) { static int t[4]; int i = getc(f); std::function<void()> a = [&] { i = 0; }, b = a; b(); return t[i]; }\n"
		"int of_library() { unique_ptr<std::vector<int>> p(new std::vector<int>()); return p->size(); }\n"
		"struct Handler { virtual void on(unsigned) = 0; };\n"
		"struct Idle : Handler { void on(unsigned) override {} };\n"
		"struct Busy : Handler { int t[8]; void on(unsigned i) override { if (i < 8) t[i] = 1; } };\n"
		"void of_known_class(FILE *f) { Idle idle; Handler *h = &idle; h->on(getc(f)); }\n"
		"static int get(int *p) { return *p; }\n"
		"int plain() { std::function<int(int *)> call = get; return call(nullptr); } // confirmed 476\n");
}

RUN_TESTS(CASE(containers_and_their_iterators_have_bounds),
	  CASE(smart_pointers_and_functions_are_seen_through))
