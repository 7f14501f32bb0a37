// libcuda's compiler and linker. Nothing is compiled: the linker's "cubin" is its PTX inputs
// joined.
#include "cuda.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>

using namespace accel::standin;

namespace {

/// The caller's buffer for errors.
class Log {
public:
    Log() = default;
    Log(unsigned count, const CUjit_option* keys, void* const* values) {
        for (unsigned i = 0; i < count; ++i) {
            if (keys[i] == CU_JIT_ERROR_LOG_BUFFER) {
                text_ = static_cast<char*>(values[i]);
            } else if (keys[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
                capacity_ = static_cast<int>(reinterpret_cast<std::uintptr_t>(values[i]));
            }
        }
    }

    template <class Work>
    auto around(Work work) const {
        try {
            return work();
        } catch (const Refusal& refusal) {
            if (text_ != nullptr && capacity_ > 0) {
                copy_name(text_, capacity_, refusal.log);
            }
            throw;
        }
    }

private:
    char* text_ = nullptr;
    int capacity_ = 0;
};

/// As ptxas does, the driver refuses to optimise PTX that was built for a debugger.
void check_optimization(const void* image, unsigned count, const CUjit_option* keys,
                        void* const* values) {
    const auto* level = std::find(keys, keys + count, CU_JIT_OPTIMIZATION_LEVEL);
    if (level != keys + count && values[level - keys] != nullptr &&
        std::strstr(static_cast<const char*>(image), ", debug\n") != nullptr) {
        throw Refusal{invalid_image, "ptxas fatal   : Optimized debugging not supported"};
    }
}

struct Linker : Object {
    static constexpr const char* name = "linker";
    Log log;
    std::string ptx;

    void add(const Machine& machine, CUjitInputType type, const void* data, size_t size) {
        if (type != CU_JIT_INPUT_PTX) {
            throw Refusal{not_supported};
        }
        const auto* text = static_cast<const char*>(data);
        demand(size != 0 && text[size - 1] == 0, "PTX lacks its terminating NUL");
        (void)log.around([&] { return machine.parse(std::as_bytes(std::span(text, size))); });
        const bool first = ptx.empty();
        std::istringstream lines(text);
        for (std::string line; std::getline(lines, line);) {
            if (first || !(line.starts_with(".version") || line.starts_with(".target") ||
                           line.starts_with(".address_size"))) {
                ptx += line + "\n";
            }
        }
    }
};

} // namespace

Status cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* keys,
                          void** values) {
    STANDIN_CALL(give(module, Log(count, keys, values).around([&] {
        check_optimization(image, count, keys, values);
        return machine.load(image);
    })));
}

Status cuLinkCreate(unsigned count, CUjit_option* keys, void** values, CUlinkState* state) {
    const auto linker = std::make_shared<Linker>();
    linker->log = Log(count, keys, values);
    STANDIN_CALL(give(state, machine.add(linker)));
}

Status cuLinkAddData(CUlinkState state, CUjitInputType type, void* data, size_t size,
                     const char* /*name*/, unsigned /*count*/, CUjit_option* /*keys*/,
                     void** /*values*/) {
    STANDIN_CALL(machine.get<Linker>(state)->add(machine, type, data, size));
}

Status cuLinkComplete(CUlinkState state, void** cubin, size_t* size) {
    STANDIN_CALL(std::string& ptx = machine.get<Linker>(state)->ptx; *cubin = ptx.data();
                 *size = ptx.size() + 1);
}

Status cuLinkDestroy(CUlinkState state) { STANDIN_END(machine.remove<Linker>(state)); }
