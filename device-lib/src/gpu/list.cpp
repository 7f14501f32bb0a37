// The links of std::list: a ring through its nodes and a header node, which is the list's end.
#include <list>

namespace {

using Link = std::__detail::_List_node_base;

void join(Link* before, Link* after) {
    before->_M_next = after;
    after->_M_prev = before;
}

/// Gives `header` the nodes of another header, whose address was `old` and whose links were
/// `links`.
void take_ring(Link& header, const Link* old, Link links) {
    if (links._M_next == old) {
        join(&header, &header);
    } else {
        join(&header, links._M_next);
        join(links._M_prev, &header);
    }
}

} // namespace

void Link::_M_hook(Link* const position) noexcept {
    join(position->_M_prev, this);
    join(this, position);
}

void Link::_M_unhook() noexcept { join(_M_prev, _M_next); }

/// Moves [first, last) to just before this node.
void Link::_M_transfer(Link* const first, Link* const last) noexcept {
    if (this == last) {
        return;
    }
    Link* const final = last->_M_prev;
    join(first->_M_prev, last);
    join(_M_prev, first);
    join(final, this);
}

void Link::_M_reverse() noexcept {
    Link* node = this;
    do {
        *node = {node->_M_prev, node->_M_next};
        node = node->_M_prev;
    } while (node != this);
}

void Link::swap(Link& one, Link& other) noexcept {
    const Link links_of_one = one;
    take_ring(one, &other, other);
    take_ring(other, &one, links_of_one);
}
