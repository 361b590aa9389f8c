echo "Gift wrap"
