// The red-black tree under std::map and std::set. libstdc++'s headers fix its shape: a red header
// node is the end of the sequence, its parent is the root, whose parent it is in turn, and its two
// children are the first and the last node.
#include <bits/stl_tree.h>

namespace {

using Node = std::_Rb_tree_node_base;

enum class Side : bool { left, right };

Side opposite(Side side) { return side == Side::left ? Side::right : Side::left; }

Node*& child(Node* node, Side side) { return side == Side::left ? node->_M_left : node->_M_right; }

/// Which child of its parent a node is. It is not the root.
Side side_of(const Node* node) {
    return node == node->_M_parent->_M_left ? Side::left : Side::right;
}

/// A missing child counts as black.
bool is_red(const Node* node) { return node != nullptr && node->_M_color == std::_S_red; }

/// No other node is both red and its own grandparent: the root is black.
bool is_header(const Node* node) { return is_red(node) && node->_M_parent->_M_parent == node; }

Node* outermost(Node* node, Side side) {
    while (child(node, side) != nullptr) {
        node = child(node, side);
    }
    return node;
}

/// The next node of the sequence towards `side`, or the header after the last.
Node* neighbour(Node* node, Side side) {
    if (child(node, side) != nullptr) {
        return outermost(child(node, side), opposite(side));
    }
    while (!is_header(node->_M_parent) && side_of(node) == side) {
        node = node->_M_parent;
    }
    return node->_M_parent;
}

class Tree {
public:
    explicit Tree(Node& header) : header_(header) {}

    void insert(Node* node, Node* parent, Side side) {
        *node = {std::_S_red, parent, nullptr, nullptr};
        if (parent == &header_) {
            header_._M_parent = header_._M_left = header_._M_right = node;
        } else {
            child(parent, side) = node;
            if (parent == child(&header_, side)) {
                child(&header_, side) = node;
            }
        }
        mend_red_parent(node);
    }

    /// Other nodes keep their addresses, since iterators point to them.
    void erase(Node* node) {
        Node* const first =
            node == header_._M_left ? neighbour(node, Side::right) : header_._M_left;
        Node* const last =
            node == header_._M_right ? neighbour(node, Side::left) : header_._M_right;
        header_._M_left = first;
        header_._M_right = last;

        // The place that empties has at most one child. It is the node's own, or its successor's,
        // which then takes the node's place and colour.
        const bool has_both = node->_M_left != nullptr && node->_M_right != nullptr;
        Node* const leaving = has_both ? outermost(node->_M_right, Side::left) : node;
        Node* const heir = leaving->_M_left != nullptr ? leaving->_M_left : leaving->_M_right;
        const bool loses_black = !is_red(leaving);
        Node* parent = leaving->_M_parent;
        replace(leaving, heir);
        if (has_both) {
            replace(node, leaving);
            adopt(leaving, Side::left, node->_M_left);
            adopt(leaving, Side::right, node->_M_right);
            leaving->_M_color = node->_M_color;
            parent = parent == node ? leaving : parent;
        }
        if (loses_black) {
            mend_missing_black(heir, parent);
        }
    }

private:
    [[nodiscard]] Node* root() const { return header_._M_parent; }

    static void adopt(Node* parent, Side side, Node* node) {
        child(parent, side) = node;
        if (node != nullptr) {
            node->_M_parent = parent;
        }
    }

    /// Hangs `node`, which may be null, where `old` hangs.
    void replace(Node* old, Node* node) {
        (old == root() ? header_._M_parent : child(old->_M_parent, side_of(old))) = node;
        if (node != nullptr) {
            node->_M_parent = old->_M_parent;
        }
    }

    /// Moves `node` down towards `side`, and its other child up into its place.
    void rotate(Node* node, Side side) {
        Node* const rising = child(node, opposite(side));
        adopt(node, opposite(side), child(rising, side));
        replace(node, rising);
        adopt(rising, side, node);
    }

    /// `node` is red, and its parent may be red too.
    void mend_red_parent(Node* node) {
        while (node != root() && is_red(node->_M_parent)) {
            Node* const parent = node->_M_parent;
            Node* const grandparent = parent->_M_parent;
            const Side side = side_of(parent);
            Node* const uncle = child(grandparent, opposite(side));
            grandparent->_M_color = std::_S_red;
            if (is_red(uncle)) {
                parent->_M_color = uncle->_M_color = std::_S_black;
                node = grandparent;
                continue;
            }
            if (side_of(node) != side) {
                rotate(parent, side);
            }
            child(grandparent, side)->_M_color = std::_S_black;
            rotate(grandparent, opposite(side));
            break;
        }
        root()->_M_color = std::_S_black;
    }

    /// The paths through `node`, a child of `parent` that may be null, are one black node short.
    void mend_missing_black(Node* node, Node* parent) {
        while (node != root() && !is_red(node)) {
            const Side near = node == parent->_M_left ? Side::left : Side::right;
            const Side far = opposite(near);
            if (is_red(child(parent, far))) {
                child(parent, far)->_M_color = std::_S_black;
                parent->_M_color = std::_S_red;
                rotate(parent, near);
            }
            Node* sibling = child(parent, far);
            if (!is_red(sibling->_M_left) && !is_red(sibling->_M_right)) {
                sibling->_M_color = std::_S_red;
                node = parent;
                parent = node->_M_parent;
                continue;
            }
            if (!is_red(child(sibling, far))) {
                rotate(sibling, far);
                sibling = child(parent, far);
            }
            sibling->_M_color = parent->_M_color;
            parent->_M_color = child(sibling, far)->_M_color = std::_S_black;
            rotate(parent, near);
            return;
        }
        if (node != nullptr) {
            node->_M_color = std::_S_black;
        }
    }

    Node& header_;
};

} // namespace

namespace std {

Node* _Rb_tree_increment(Node* node) noexcept { return neighbour(node, Side::right); }

Node* _Rb_tree_decrement(Node* node) noexcept {
    return is_header(node) ? node->_M_right : neighbour(node, Side::left);
}

const Node* _Rb_tree_increment(const Node* node) noexcept {
    return _Rb_tree_increment(const_cast<Node*>(node));
}

const Node* _Rb_tree_decrement(const Node* node) noexcept {
    return _Rb_tree_decrement(const_cast<Node*>(node));
}

void _Rb_tree_insert_and_rebalance(const bool is_left, Node* node, Node* parent,
                                   Node& header) noexcept {
    Tree(header).insert(node, parent, is_left ? Side::left : Side::right);
}

Node* _Rb_tree_rebalance_for_erase(Node* const node, Node& header) noexcept {
    Tree(header).erase(node);
    return node;
}

} // namespace std
