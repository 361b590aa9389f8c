if flag one-click; then echo "Buy in one click"; fi
