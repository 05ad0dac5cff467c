/** One file for each language, with the symbols that it holds as `name first-last`. */
export const SAMPLES: Record<string, { text: string; symbols: string }> = {
  "cart.ts": {
    text: `// Copyright the shop
import { tax } from "./tax.js";

/** Adds one. */
export function addItem(id: string): void;
export function addItem(id: unknown): void {
  tax(id);
}

export const limit = 3,
  count = () => 1;
type Id = string;

@sealed
export class Cart {
  #items = [];

  @memo
  get total() {
    return 1;
  }

  set total(value) {}
}

namespace Shop {
  export interface Till {
    open(): void;
  }
}
start();
`,
    symbols:
      "addItem 4-5, addItem 6-8, limit 10-10, count 11-11, Id 12-12, Cart 14-24, Cart.#items 16-16, " +
      "Cart.total 18-21, Cart.total 23-23, Shop 26-30, Shop.Till 27-29, Shop.Till.open 28-28",
  },
  "view.tsx": {
    text: "export const View = () => (\n  <p>hello</p>\n);\nexport default function () {}\n",
    symbols: "View 1-3, default 4-4",
  },
  "reply.js": {
    text: `var path = require('path');
var res = Object.create(null);

/**
 * Sends.
 */

res.send = function send(body) {
  return body;
};

res.set =
res.header = function () {};

Till.prototype.open = function () {};
exports.close = function () {};
module.exports.size = 4;
const api = {
  port: 1,
  get() {},
};
describe('res.send()', function () {
  it('sends 2 bytes', () => {});
});
`,
    symbols:
      "res 2-2, res.send 4-10, res.set 12-13, Till.open 15-15, close 16-16, size 17-17, api 18-21, api.port 19-19, api.get 20-20, " +
      "res_send 22-24, res_send.sends_2_bytes 23-23",
  },
  "cart.py": {
    text: `import os

if TYPE_CHECKING:
    from shop import Till

LIMIT = 3


# The cart.
@dataclass
class Cart:
    # Its size.
    size: int = 0

    @property
    def total(self):
        return 1

    @total.setter
    def total(self, value):
        pass

    class Meta:
        name = "cart"


async def load():
    pass
`,
    symbols:
      "LIMIT 6-6, Cart 9-24, Cart.size 12-13, Cart.total 15-17, Cart.total 19-21, Cart.Meta 23-24, " +
      "Cart.Meta.name 24-24, load 27-28",
  },
  "cart.go": {
    text: `package cart

import (
	"fmt"
)

const (
	// Limit is the most.
	Limit = 3
	Least = 1
)

const (
	Open = iota
	Paid
)

var (
	a, b int
)

type Cart[T any] struct{}

// Total adds up.
func (c *Cart[T]) Total() {
	fmt.Println()
}
`,
    symbols: "Limit 8-9, Least 10-10, Open 13-16, a 19-19, Cart 22-22, Cart.Total 24-27",
  },
  "cart.rs": {
    text: `use std::fmt;

/// A cart.
#[derive(Debug)]
pub struct Cart<T>(T);

impl<T> Cart<T> {
    /// Adds up.
    pub fn total(&self) {}
}

impl<'a, T> fmt::Display for &'a Cart<T> {
    fn fmt(&self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {}
}
`,
    symbols: "Cart 3-5, Cart 7-10, Cart.total 8-9, Cart 12-14, Cart.fmt 13-13, tests 16-22, tests.adds 20-21",
  },
  "Cart.java": {
    text: `package shop;

import java.util.List;

/** A cart. */
public class Cart {
  private int size;

  Cart() {}

  @Override
  int total() {
    return 1;
  }

  int total(int tax) { return tax; }

  enum State {
    OPEN;
    void next() {}
  }
}
`,
    symbols:
      "Cart 5-22, Cart.size 7-7, Cart.Cart 9-9, Cart.total 11-14, Cart.total 16-16, Cart.State 18-21, " +
      "Cart.State.next 20-20",
  },
  "Cart.cs": {
    text: `using System;

namespace Shop.Sales;

/// <summary>A cart.</summary>
public partial class Cart
{
    #region Totals
    [Obsolete]
    public int Total() => 1;

    public int Total(int tax)
    {
#if DEBUG
        if (tax > 0) {
#else
        if (tax > 1) {
#endif
            Log($"{(tax > 2 ? "}" : "")}", [tax]);
        }
        return tax;
    }
    #endregion

    public List<int> Items { get; } = [];
    public static Cart operator +(Cart a, Cart b) => a;
    ~Cart() {}
}

enum State { Open, Paid }
`,
    symbols:
      "Cart 5-28, Cart.Total 9-10, Cart.Total 12-22, Cart.Items 25-25, Cart.operator 26-26, Cart.Cart 27-27, " +
      "State 30-30",
  },
  "cart.c": {
    text: `#include "cart.h"

#define TWICE(x) \\
  ((x) * 2) /* } */

typedef struct cart {
  int size;
  void (*free)(void *);
} cart_t;

enum state { OPEN, PAID };
static int total(cart_t *this);

/* Adds up. */
API int
total(cart_t *this)
{
  FOR_EACH(item, this) { puts("}"); }
  return 1;
}

#if 0
It's gone {
#endif /* 0 */
int (*hook)(int) = 0;
`,
    symbols: "TWICE 3-4, cart 6-9, state 11-11, total 12-12, total 14-20, hook 25-25",
  },
  "cart.hpp": {
    text: `#ifndef CART_H
#define CART_H
#ifdef __cplusplus
extern "C" {
#endif
int cart_version(void);
#ifdef __cplusplus
}
#endif

namespace shop {
/// A cart.
class SHOP_API Cart : public Base<void(int)> {
  Q_OBJECT
 public:
  Cart() : size_{0} {}
  virtual ~Cart();
  template <class T>
  int total(T tax) const NOEXCEPT;
  bool operator==(const Cart&) const;

 private:
  int size_ GUARDED_BY(mutex_);
};
}  // namespace shop
#endif
`,
    symbols:
      "CART_H 2-2, cart_version 6-6, Cart 12-24, Cart.Cart 16-16, Cart.Cart 17-17, Cart.total 18-19, " +
      "Cart.operator 20-20, Cart.size_ 23-23",
  },
  "cart.cpp": {
    text: `#include "cart.hpp"

template <class T>
int& Cart<T>::total() const {
  return R"(})"[1'000];
}

Cart::operator bool() const { return true; }

TEST(Carts, AddUp) {
  EXPECT_EQ(1, 1);
}

TEST_CASE("it adds up", "[cart]") {
}
`,
    symbols: "Cart.total 3-6, Cart.operator 8-8, Carts.AddUp 10-12, it_adds_up 14-15",
  },
  "Cart.php": {
    text: `<?php

namespace Shop;

use Shop\\Tax\\Rate;

/** A cart. */
#[Entity]
final class Cart
{
    use Counts;

    private array $items = [];

    public function total(): void
    {
        ?><b>}</b><?php
    }
}

enum State
{
    case Open;
}

it('adds up', function () {
})->skip();
?>
<p>Done</p>
`,
    symbols: "Cart 7-19, Cart.items 13-13, Cart.total 15-18, State 21-24, adds_up 26-27",
  },
  "cart.rb": {
    text: `require "set"

module Shop
  class Cart # :nodoc:
    # The lines.
    attr_reader :items
    include Enumerable
    HELP = <<~TEXT
      end
    TEXT

    class << self
      def build; end
    end

    sig { void }
    def total
    end

    private

    def empty? = true
  end

  class Cart
    def ==(other) = true
  end
end

RSpec.describe "a cart" do
  it "adds up" do
  end
end
`,
    symbols:
      "Shop 3-28, Shop.Cart 4-23, Shop.Cart.items 5-6, Shop.Cart.HELP 8-10, Shop.Cart.build 13-13, " +
      "Shop.Cart.total 16-18, Shop.Cart.empty 22-22, Shop.Cart 25-27, Shop.Cart.operator 26-26, a_cart 30-33, " +
      "a_cart.adds_up 31-32",
  },
};

export function sample(path: string): string {
  return SAMPLES[path]?.text ?? "";
}
