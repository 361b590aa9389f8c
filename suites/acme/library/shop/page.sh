# Prints the product page as one user sees it: sh shop/page.sh ENV USER
env=$1 user=$2
flag() { bin/acme check "$1" --env "$env" --user "$user"; }

echo "Blue teapot, 24 EUR"
if flag new-search; then echo "Search as you type"; fi
. shop/terms.sh
if flag live-chat; then echo "Chat with us"; fi
if flag wish-list; then echo "Add to wish list"; fi
if flag size-guide; then echo "Size guide"; fi
. shop/basket.sh
. shop/checkout.sh
