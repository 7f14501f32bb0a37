// What std::make_shared needs from libstdc++ when there is no RTTI.
#include <memory>

bool std::_Sp_make_shared_tag::_S_eq(const std::type_info& type) noexcept {
    return &type == &_S_ti();
}
