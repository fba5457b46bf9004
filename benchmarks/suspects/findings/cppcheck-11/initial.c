void __VERIFIER_assert(int);
int main(void) {

}
