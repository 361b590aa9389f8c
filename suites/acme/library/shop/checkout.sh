echo "Buy in one click"
