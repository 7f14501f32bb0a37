// Writes a header of random kernels, in which barriers, wave operations and returns lie in branches
// and loops on which the threads may or may not agree. None has a race.
#include <cstdio>
#include <random>
#include <string>

namespace {

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    void write_kernel(unsigned number) {
        // Most kernels keep their threads together, since those get the most changes.
        is_wild_ = below(4) == 0;
        has_waits_ = below(3) != 0;
        line("inline void random" + std::to_string(number) + "(In in, Out out, unsigned n) {");
        line("const auto i = accel::index();");
        line("const unsigned t = accel::thread_rank();");
        line("unsigned a = in[i], b = t, u = n, v = unsigned(accel::block_rank());");
        line("[[maybe_unused]] const auto tile = accel::shared<unsigned, 1024>();");
        if (has_waits_) {
            line("if (t == 0) std::fill_n(tile.data(), 1024, 0);");
            line("accel::barrier();");
        }
        for (int part = 0; part < 4; ++part) {
            statement(3, true, false);
        }
        line("out[i] += a * 3 + b * 5 + u * 7 + v;");
        line("}");
    }

private:
    static void line(const std::string& text) { std::puts(text.c_str()); }
    unsigned below(unsigned count) { return static_cast<unsigned>(random_() % count); }
    std::string number(unsigned count) { return std::to_string(below(count) + 1) + "U"; }

    /// `u` and `v` start the same in all the threads of a block.
    std::string value(bool is_uniform) {
        constexpr const char* names[] = {"u", "v", "n", "a", "b", "t"};
        return names[is_uniform ? below(3) : 3 + below(3)];
    }

    std::string test(bool is_uniform) {
        if (!is_uniform && below(3) == 0) {
            constexpr const char* relations[] = {"t < ",
                                                 "t <= ", "t == ", "t >= ", "int(t) < -9 + (int)"};
            const std::string relation = relations[below(5)];
            return relation + (below(2) == 0 ? number(40) : "(n % 50)");
        }
        std::string text = value(is_uniform);
        text += " % " + std::to_string(below(5) + 2);
        return text + (below(2) == 0 ? " == 1" : " != 0");
    }

    void body(const std::string& head, int depth, bool is_together, bool is_in_loop) {
        line(head + " {");
        for (unsigned left = below(3) + 1; left > 0; --left) {
            statement(depth - 1, is_together, is_in_loop);
        }
        line("}");
    }

    void assign(bool is_together) {
        const bool is_uniform = below(3) == 0 && (is_together || is_wild_ || below(4) == 0);
        const std::string name = is_uniform      ? (below(2) == 0 ? "u" : "v")
                                 : below(2) == 0 ? "a"
                                                 : "b";
        const std::string factor = number(999);
        line(name + " = " + name + " * " + factor + " + (" + value(is_uniform || below(2) == 0) +
             " >> 1);");
    }

    void wait() {
        const unsigned kind = below(4);
        if (kind == 0) {
            line("b += accel::shuffle(a, b);");
        } else if (kind == 1) {
            line("a += unsigned(accel::ballot(b % 2 == 0) % 1000003);");
        } else {
            line("accel::barrier();");
            line("tile[t] = a + u;");
            line("accel::barrier();");
            line("b += tile[(t + " + number(70) + ") % 1024];");
            line("accel::barrier();");
        }
    }

    void loop(int depth, bool is_together) {
        const std::string k = "k" + std::to_string(depth);
        const unsigned kind = below(4);
        const bool is_uniform = kind < 2;
        const std::string start = kind == 3 ? "t" : "0";
        const std::string end = kind == 3 ? "n % 300" : value(is_uniform) + " % 5";
        const std::string step = kind == 3 ? "accel::block_size().x + 15" : "1";
        line("for (unsigned " + k + " = " + start + ", end = " + end + "; " + k + " < end; " + k +
             " += " + step + ") {");
        line("a = a * 5 + in[" + k + "];");
        body("", below(2) == 0 ? 1 : depth, is_together && is_uniform, true);
        line("}");
    }

    void statement(int depth, bool is_together, bool is_in_loop) {
        const unsigned kind = below(depth > 0 ? 14 : 7);
        const bool is_uniform = below(2) == 0;
        if (kind == 3 && has_waits_ && (is_together || is_wild_)) {
            wait();
        } else if (kind == 4 && below(2) == 0) {
            line("if (" + value(is_uniform) + " % 11 == 3) { out[i] += b + u; return; }");
        } else if (kind == 5 && is_in_loop && (is_uniform || !is_together || is_wild_)) {
            const std::string when = test(is_uniform);
            line("if (" + when + ") " + (below(3) == 0 ? "continue;" : "break;"));
        } else if (kind == 6) {
            line("out[i] = out[i] * 3 + " + value(is_uniform) + ";");
        } else if (kind >= 10) {
            loop(depth, is_together);
        } else if (kind >= 7) {
            body("if (" + test(is_uniform) + ")", depth, is_together && is_uniform, is_in_loop);
            if (below(2) == 0) {
                body("else", depth, is_together && is_uniform, is_in_loop);
            }
        } else {
            assign(is_together);
        }
    }

    std::mt19937 random_;
    bool is_wild_ = false;
    bool has_waits_ = false;
};

} // namespace

int main(int count, char** arguments) {
    if (count != 3) {
        std::fputs("usage: cpu_variants_generator SEED KERNELS\n", stderr);
        return 2;
    }
    Generator generator(static_cast<unsigned>(std::stoul(arguments[1])));
    const auto kernels = static_cast<unsigned>(std::stoul(arguments[2]));
    std::puts(
        "#pragma once\n#pragma GCC system_header\n#include \"probe.hpp\"\n#include <algorithm>");
    std::puts("namespace cpu_variants {");
    std::string list = "#define RANDOM_KERNELS(each)";
    for (unsigned number = 0; number < kernels; ++number) {
        generator.write_kernel(number);
        std::printf("PROBE(random%u);\n", number);
        list += " each(random" + std::to_string(number) + ")";
    }
    std::printf("}\n%s\n", list.c_str());
}
