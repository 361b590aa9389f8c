if flag gift-wrap; then echo "Gift wrap"; fi
