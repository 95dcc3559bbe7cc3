// clean_scan IN OUT: removes specks and an uneven background, on the GPU if there is one.
#include <iostream>
#include <tamis/io.hpp>
#include <tamis/tamis.hpp>

int main(int count, char** arguments) try {
  if (count != 3) {
    std::cerr << "usage: clean_scan IN OUT\n";
    return 2;
  }
  tamis::Image scan = tamis::io::read(arguments[1]);
  if (!tamis::gpus().devices.empty()) scan = scan.to(tamis::Cuda{});

  tamis::Image clean = tamis::Image::like(scan);
  tamis::median(scan, clean, {.window = {5, 5}, .border = tamis::Border::reflect});
  tamis::top_hat(clean, clean, {.window = tamis::Mask::disk(25)});  // dst may be src.
  tamis::io::write(arguments[2], clean);
  return 0;
} catch (const tamis::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
