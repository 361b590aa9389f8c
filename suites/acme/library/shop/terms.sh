if flag free-returns; then echo "Free returns"; fi
