// A GPU has no exceptions, so on the CPU too a throw in kernel code is a panic.
#include "../runtime.hpp"

#include <accel/panic.hpp>

#include <cxxabi.h>
#include <exception>
#include <typeinfo>

namespace __cxxabiv1 {

extern "C" void __cxa_throw(void* object, std::type_info* type, void (*destroy)(void*)) {
    using namespace accel::detail;
    Message message;
    if (begin_panic(message, nowhere.file, nowhere.line)) {
        void* base = object;
        if (typeid(std::exception).__do_catch(type, &base, 1)) {
            encode_format(message, Item::format, "an exception was thrown: {}",
                          static_cast<const std::exception*>(base)->what());
        } else {
            encode_format(message, Item::format, "an exception was thrown");
        }
    }
    if (destroy != nullptr) {
        destroy(object);
    }
    __cxa_free_exception(object);
    end_panic(message);
}

} // namespace __cxxabiv1
